package rotate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

type (
	edit    = func(*v1alpha1.TenantCluster)
	numbers = v1alpha1.Rotation
	state   = v1alpha1.KeyRotation
)

const (
	startCA     = "Rotating the CA of tenant \"demo\" in namespace \"team\".\n"
	startTokens = "Rotating the service account key of tenant \"demo\" in namespace \"team\".\n"
	startSecret = "Rotating the encryption key of tenant \"demo\" in namespace \"team\".\n"
	startRest   = "Rotating the front-proxy CA of tenant \"demo\" in namespace \"team\".\n" +
		"Rotating the tunnel CA of tenant \"demo\" in namespace \"team\".\nRotating the store user of tenant \"demo\" in namespace \"team\".\n"
	see = "See how far it has come with: berth describe demo -n team\n"
)

func asked(n numbers) edit {
	return func(t *v1alpha1.TenantCluster) { t.Spec.Certificates.Rotation = n }
}

func at(ca, serviceAccount, encryption state) edit {
	return func(t *v1alpha1.TenantCluster) {
		t.Status.ObservedGeneration = t.Generation
		t.Status.Certificates.Rotation = v1alpha1.RotationStatus{CA: ca, ServiceAccount: serviceAccount, Encryption: encryption}
	}
}

func TestNumbers(t *testing.T) {
	const following = "Following the rotation of the CA of tenant \"demo\" in namespace \"team\", which was asked for earlier.\n"
	for _, tc := range []struct {
		name, args    string
		before, after numbers
		ca            state
		want          kubetest.Result
	}{
		{"the CA by default", "", numbers{}, numbers{CA: 1}, state{}, kubetest.Result{Progress: startCA + see}},
		{"another key alone", "--encryption", numbers{}, numbers{Encryption: 1}, state{}, kubetest.Result{Progress: startSecret + see}},
		{"all", "--all", numbers{CA: 2}, numbers{CA: 3, ServiceAccount: 1, Encryption: 1, FrontProxy: 1, Tunnel: 1, StoreUser: 1}, state{Completed: 2},
			kubetest.Result{Progress: startCA + startTokens + startSecret + startRest + see}},
		{"past a number that was lowered", "--ca", numbers{}, numbers{CA: 5}, state{Completed: 4}, kubetest.Result{Progress: startCA + see}},
		{
			"asked for already", "--ca --service-account", numbers{CA: 2}, numbers{CA: 2, ServiceAccount: 1}, state{Completed: 1}, kubetest.Result{
				Progress: following + startTokens + see,
			},
		},
		{"under way, though lowered", "", numbers{}, numbers{}, state{Target: 1, Stage: v1alpha1.StageSigning}, kubetest.Result{Progress: following + see}},
		{"none", "--ca=false", numbers{}, numbers{}, state{}, kubetest.Result{
			Err: "no key is chosen; give --ca, the flag of another key, or --all\nRun 'berth rotate --help' for usage",
		}},
		{"exported", "--export", numbers{}, numbers{}, state{}, kubetest.Result{
			Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  name: demo\n  namespace: team\n" +
				"spec:\n  certificates:\n    rotation:\n      ca: 1\n  version: v1.34.3\n",
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, asked(tc.before), at(tc.ca, state{}, state{})))
			got := server.Run(New, strings.Fields("demo --wait=false "+tc.args)...)
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.after, server.Tenant().Spec.Certificates.Rotation); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAChangeBetweenReadAndWriteIsKept(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready))
	server.Before = map[string]kubetest.Step{"patch tenantclusters": kubetest.Edit(asked(numbers{CA: 7}))}
	got := server.Run(New, "demo", "--ca", "--encryption", "--wait=false")
	if diff := cmp.Diff(numbers{CA: 7, Encryption: 1}, server.Tenant().Spec.Certificates.Rotation); diff != "" || got.Err != "" {
		t.Error(diff, got.Err)
	}
}

func TestWait(t *testing.T) {
	const (
		caDone = "The CA is rotated. Kubeconfigs from before no longer work; fetch them again with: berth kubeconfig demo -n team\n"
		caLeft = "The new CA signs, and the old one is trusted until every node has moved. Left to do:\n" +
			"  1. Fetch kubeconfigs again, since those from before end with the old CA: berth kubeconfig demo -n team\n" +
			"  2. On each node that has not moved, run as root: berth rotate-node\n"
		tokensLeft = "The new service account key signs, and tokens of the old one work until the overlap ends.\n" +
			"Pods get new tokens by themselves. Replace any that you have copied elsewhere.\n"
		finishes = "Berth then finishes by itself. " + see
	)
	none, trusting, moving, done := state{}, state{Target: 1, Stage: v1alpha1.StageTrusting}, state{Target: 1, Stage: v1alpha1.StageMoving}, state{Completed: 1}
	says := func(reason string) edit {
		return kubetest.Reason(v1alpha1.ConditionRotating, metav1.ConditionTrue, reason, reason+".")
	}
	stalled := func(reason string) kubetest.Step {
		return kubetest.Edit(at(none, none, none), kubetest.Reason(v1alpha1.ConditionStalled, metav1.ConditionTrue, reason, reason+"."))
	}
	refused := func(reason string) kubetest.Result {
		return kubetest.Result{Progress: startCA, Err: `tenant "demo" cannot rotate its keys: ` + reason +
			".\nThe change stands, and goes on once that is fixed. See more with: berth describe demo -n team"}
	}
	finish := kubetest.Edit(at(done, none, none))
	type script = []kubetest.Step
	for _, tc := range []struct {
		name, args string
		script     script
		want       kubetest.Result
	}{
		{"without nodes", "", script{kubetest.Edit(at(moving, none, none), says("Rotating")), finish}, kubetest.Result{Progress: startCA + "  Rotating.\n" + caDone}},
		{"with nodes", "", script{kubetest.Edit(at(moving, none, none), says("WaitingForNodes"))}, kubetest.Result{
			Progress: startCA + "  WaitingForNodes.\n" + caLeft + finishes,
		}},
		{"with tokens", "--service-account", script{kubetest.Edit(at(none, moving, none), says("WaitingForTokens"))}, kubetest.Result{
			Progress: startTokens + "  WaitingForTokens.\n" + tokensLeft + finishes,
		}},
		{"one key's wait does not end another's work", "--ca --service-account --encryption", script{
			kubetest.Edit(at(moving, trusting, trusting), says("WaitingForNodes")), kubetest.Edit(at(moving, moving, moving)), kubetest.Edit(at(moving, moving, done)),
		}, kubetest.Result{
			Progress: startCA + startTokens + startSecret + "  WaitingForNodes.\n" + caLeft + tokensLeft + "The encryption key is rotated.\n" + finishes,
		}},
		{"a broken CA", "", script{stalled("InvalidCA")}, refused("InvalidCA")},
		{"one key of several is the user's own", "--ca --service-account", script{stalled("InvalidKey")}, kubetest.Result{
			Progress: startCA + startTokens, Err: `tenant "demo" cannot rotate all of these keys: InvalidKey.` +
				"\nThe others go on, and that one follows once it is fixed. See more with: berth describe demo -n team",
		}},
		{"a spec that is refused", "", script{stalled("ValidationFailed")}, refused("ValidationFailed")},
		{"a bad manifest is no obstacle", "", script{stalled("ManifestFailed"), finish}, kubetest.Result{Progress: startCA + caDone}},
		{"paused", "", script{kubetest.Edit(kubetest.Annotation(v1alpha1.PausedAnnotation, "true")), finish}, kubetest.Result{
			Progress: startCA + "  The tenant is paused, and goes on after: berth resume demo -n team\n" + caDone,
		}},
		{"restoring", "", script{kubetest.Edit(kubetest.Phase(v1alpha1.TenantRestoring, "")), finish}, kubetest.Result{
			Progress: startCA + "  The tenant is being restored, and the rotation goes on after that.\n" + caDone,
		}},
		{"hibernated", "", script{kubetest.Edit(kubetest.Hibernated)}, kubetest.Result{
			Progress: startCA, Err: "tenant \"demo\" is hibernated, so its keys cannot be rotated now\nThe change stands, and goes on after: berth wake demo -n team",
		}},
		{"taken back", "", script{kubetest.Edit(asked(numbers{}))}, kubetest.Result{
			Progress: startCA, Err: `the CA of tenant "demo" will not be rotated: something else set spec.certificates.rotation.ca to 0`,
		}},
		{"deleted", "", script{kubetest.Remove}, kubetest.Result{Progress: startCA, Err: `tenant "demo" was deleted before its keys were rotated`}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready))
			server.Script = tc.script
			if diff := cmp.Diff(tc.want, server.Run(New, strings.Fields("demo "+tc.args)...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
