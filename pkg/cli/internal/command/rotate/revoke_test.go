package rotate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestRevoke(t *testing.T) {
	const (
		start = "Revoking the kubeconfigs of tenant \"demo\" in namespace \"team\".\n"
		done  = "Every earlier kubeconfig is revoked. Fetch the admin's new one with: berth kubeconfig demo -n team\n" +
			"What their holders made in the tenant stays: role bindings, tokens, nodes and pods. " +
			"End tokens and nodes' certificates with: berth rotate demo -n team --all\n"
		partly = "kubeconfigs that the cluster CA of tenant \"demo\" signed under Berth 0.2.0 are not revoked; later ones are\n" +
			"End them with: berth rotate demo -n team"
	)
	reached := func(s state) edit {
		return func(t *v1alpha1.TenantCluster) {
			t.Status.ObservedGeneration, t.Status.Certificates.Rotation.Kubeconfigs = t.Generation, s
		}
	}
	earlier := func(t *v1alpha1.TenantCluster) {
		t.Status.Certificates.Rotation.ClusterCAKubeconfigs = v1alpha1.ClusterCAValid
	}
	dropping, same := state{Target: 1, Stage: v1alpha1.StageDropping}, func(*v1alpha1.TenantCluster) {}
	type script = []kubetest.Step
	finish := script{kubetest.Edit(reached(state{Completed: 1}))}
	for _, tc := range []struct {
		name, args string
		given      edit
		script     script
		number     int32
		want       kubetest.Result
	}{
		{"all are revocable", "", same, finish, 1, kubetest.Result{Progress: start + done}},
		{"one is under way", "", reached(dropping), script{finish[0], kubetest.Edit(reached(state{Completed: 2}))}, 2, kubetest.Result{Progress: start + done}},
		{"some are from the cluster CA", "", earlier, finish, 1, kubetest.Result{Progress: start, Err: partly}},
		{"some are, and nobody waits", "--wait=false", earlier, nil, 1, kubetest.Result{Progress: start + see, Err: partly}},
		{"the spec is refused", "", same, script{
			kubetest.Edit(reached(state{}), kubetest.Reason(v1alpha1.ConditionStalled, metav1.ConditionTrue, v1alpha1.ReasonValidationFailed, "Bad.")),
		}, 1, kubetest.Result{Progress: start,
			Err: "the kubeconfigs of tenant \"demo\" are not revoked: Bad.\nThe change stands, and goes on once that is fixed. See more with: berth " +
				"describe demo -n team",
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, tc.given))
			server.Script = tc.script
			got := server.Run(NewRevoke, strings.Fields("demo "+tc.args)...)
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(numbers{Kubeconfigs: tc.number}, server.Tenant().Spec.Certificates.Rotation); diff != "" {
				t.Error(diff)
			}
		})
	}
}
