package hibernate

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

type edit = func(*v1alpha1.TenantCluster)

func TestHibernateAndWake(t *testing.T) {
	const (
		hibernating = "Hibernating tenant \"demo\" in namespace \"team\".\n"
		hibernated  = "Tenant \"demo\" is hibernated: it has no pods, and keeps its data, keys and address.\n"
		waking      = "Waking tenant \"demo\" in namespace \"team\".\n"
		awake       = "Tenant \"demo\" is awake and Ready.\n"
		paused      = "The tenant is paused, and goes on after: berth resume demo -n team\n"
		stands      = "\nThe change stands. See more with: berth describe demo -n team"
		manifest    = "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  name: demo\n  namespace: team\nspec:\n"
	)
	on := func(reason string) edit {
		return func(t *v1alpha1.TenantCluster) {
			kubetest.Phase(v1alpha1.TenantHibernated, "")(t)
			kubetest.Reason(v1alpha1.ConditionReady, metav1.ConditionFalse, reason, reason+".")(t)
		}
	}
	stalled := func(reason string) edit {
		return kubetest.Reason(v1alpha1.ConditionStalled, metav1.ConditionTrue, reason, reason+".")
	}
	pause := kubetest.Annotation(v1alpha1.PausedAnnotation, "true")
	type script = []kubetest.Step
	for _, tc := range []struct {
		name    string
		command func(genericiooptions.IOStreams) *cobra.Command
		args    string
		before  edit
		script  script
		want    kubetest.Result
		after   bool
	}{
		{"hibernate", New, "", kubetest.Ready, script{kubetest.Edit(on("Hibernating")), kubetest.Edit(on("Hibernated"))},
			kubetest.Result{Progress: hibernating + "  Hibernating.\n" + hibernated}, true},
		{"hibernate again", New, "", kubetest.Hibernated, nil, kubetest.Result{Progress: hibernating + hibernated}, true},
		{
			"hibernate while paused", New, "", pause, script{kubetest.Edit(on("Hibernated"))}, kubetest.Result{Progress: hibernating + "  " + paused + hibernated}, true,
		},
		{"hibernate without waiting", New, "--wait=false", pause, nil,
			kubetest.Result{Progress: hibernating + paused + "Follow it with: berth get demo -n team -w\n"}, true},
		{"hibernate with a spec that is refused", New, "", kubetest.Ready, script{kubetest.Edit(kubetest.Ready, stalled("ValidationFailed"))},
			kubetest.Result{Progress: hibernating, Err: `tenant "demo" cannot hibernate: ValidationFailed.` + stands}, true},
		{"hibernate undone", New, "", kubetest.Ready, script{kubetest.Edit(func(t *v1alpha1.TenantCluster) { t.Spec.Hibernated = false })},
			kubetest.Result{Progress: hibernating, Err: `tenant "demo" will not hibernate: something else set spec.hibernated to false`}, false},
		{"hibernate during a deletion", New, "", func(t *v1alpha1.TenantCluster) { t.DeletionTimestamp = new(metav1.Now()) }, nil,
			kubetest.Result{Err: `tenant "demo" cannot hibernate: it is being deleted`}, false},
		{"hibernate exported", New, "--export", kubetest.Ready, nil, kubetest.Result{Out: manifest + "  hibernated: true\n  version: v1.34.3\n"}, false},

		{"wake", NewWake, "", kubetest.Hibernated, script{kubetest.Edit(on("Waking")), kubetest.Edit(kubetest.Ready)},
			kubetest.Result{Progress: waking + "  Waking.\n" + awake}, false},
		{"wake again", NewWake, "", kubetest.Ready, nil, kubetest.Result{Progress: waking + awake}, false},
		{"wake does not trust a Ready from before", NewWake, "", func(t *v1alpha1.TenantCluster) { kubetest.Ready(t); t.Spec.Hibernated = true },
			script{kubetest.Edit(on("Waking")), kubetest.Edit(kubetest.Ready)}, kubetest.Result{Progress: waking + "  Waking.\n" + awake}, false},
		{"wake past the quota", NewWake, "", kubetest.Hibernated,
			script{kubetest.Edit(kubetest.Phase(v1alpha1.TenantDegraded, "No pod."), stalled("QuotaExceeded")), kubetest.Edit(kubetest.Ready)},
			kubetest.Result{Progress: waking + "  No pod. QuotaExceeded.\n" + awake}, false},
		{"wake with a spec that is refused", NewWake, "", kubetest.Hibernated, script{kubetest.Edit(on("Hibernated"), stalled("ValidationFailed"))},
			kubetest.Result{Progress: waking, Err: `tenant "demo" cannot wake: ValidationFailed.` + stands}, false},
		{"wake without keys", NewWake, "", kubetest.Hibernated, script{kubetest.Edit(on("Waking"), stalled("KeysMissing"))},
			kubetest.Result{Progress: waking, Err: `tenant "demo" cannot wake: KeysMissing.` + stands}, false},
		{"wake cut short by a deletion", NewWake, "", kubetest.Hibernated, script{kubetest.Remove},
			kubetest.Result{Progress: waking, Err: `tenant "demo" was deleted before it could wake`}, false},
		{"wake a sleeper whose operator's clock is ahead", NewWake, "--export",
			func(t *v1alpha1.TenantCluster) {
				t.Status.Sleep.Since = new(metav1.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC))
			}, nil,
			kubetest.Result{
				Out: strings.Replace(manifest, "  name", "  annotations:\n    berth.dev/last-used: \"2999-01-01T00:00:01Z\"\n  name", 1) + "  version: v1.34.3\n",
			}, false},
		{"wake exported", NewWake, "--export", kubetest.Hibernated, nil, kubetest.Result{Out: manifest + "  version: v1.34.3\n"}, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(tc.before))
			server.Script = tc.script
			got := server.Run(tc.command, strings.Fields("demo "+tc.args)...)
			after := server.Tenant() != nil && server.Tenant().Spec.Hibernated
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.after, after); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWakeBeatsTheTemplate(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Hibernated, kubetest.Inherits(`{"hibernated":true}`), func(t *v1alpha1.TenantCluster) {
		t.Spec.Hibernated = false
	}))
	var sent any
	server.Script = []kubetest.Step{
		func(s *kubetest.Server) {
			sent = s.Objects("tenantclusters")[0].Object["spec"].(map[string]any)["hibernated"]
		},
		kubetest.Edit(kubetest.FromTemplate(`{"tenant":{"hibernated":true}}`, "{}"), kubetest.Ready),
	}
	got := server.Run(NewWake, "demo")
	if diff := cmp.Diff([]any{"", false}, []any{got.Err, sent}); diff != "" {
		t.Error(diff)
	}
}

func TestHibernateMany(t *testing.T) {
	const listed = "To be hibernated:\n  team/demo\n"
	for name, tc := range map[string]struct {
		args   string
		before map[string]kubetest.Step
		want   kubetest.Result
		after  bool
	}{
		"it waits": {
			args: "--yes", before: map[string]kubetest.Step{"watch tenantclusters": kubetest.Edit(kubetest.Hibernated)}, after: true,
			want: kubetest.Result{Progress: listed + "Hibernating tenant \"demo\" in namespace \"team\".\n" +
				"team/demo: Tenant \"demo\" is hibernated: it has no pods, and keeps its data, keys and address.\n"},
		},
		"it asks": {want: kubetest.Result{
			Progress: listed, Err: "nothing was hibernated, since there is no terminal to ask on; add --yes to agree to this: Hibernate 1 tenant?",
		}},
		"a wait fails": {args: "--yes", before: map[string]kubetest.Step{"watch tenantclusters": kubetest.Remove}, want: kubetest.Result{
			Progress: listed + "Hibernating tenant \"demo\" in namespace \"team\".\nteam/demo: Error: tenant \"demo\" was deleted before it could hibernate\n",
			Err:      "1 of 1 tenant failed, for the reasons above: team/demo",
		}},
		"another has taken the name": {
			args: "--yes", before: map[string]kubetest.Step{"patch tenantclusters": kubetest.Edit(func(t *v1alpha1.TenantCluster) { t.UID = "other" })},
			want: kubetest.Result{
				Progress: listed + "team/demo: Error: tenant \"demo\" was deleted or replaced before it could hibernate; " +
					"see what is there now with: berth get demo -n team\n",
				Err: "1 of 1 tenant failed, for the reasons above: team/demo",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready))
			server.Before = tc.before
			got := server.Run(New, strings.Fields("--all "+tc.args)...)
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.after, server.Tenant() != nil && server.Tenant().Spec.Hibernated); diff != "" {
				t.Error(diff)
			}
		})
	}
}
