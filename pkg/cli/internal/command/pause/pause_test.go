package pause

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestPauseAndResume(t *testing.T) {
	const (
		ours, theirs = v1alpha1.PausedAnnotation, v1alpha1.ClusterAPIPausedAnnotation

		pausing  = "Pausing tenant \"demo\" in namespace \"team\".\n"
		resuming = "Resuming tenant \"demo\" in namespace \"team\".\n"
	)
	type annotations = map[string]string
	reported := func(status metav1.ConditionStatus) []kubetest.Step {
		return []kubetest.Step{kubetest.Edit(kubetest.Condition(v1alpha1.ConditionPaused, status, ""))}
	}
	for _, tc := range []struct {
		name          string
		command       func(genericiooptions.IOStreams) *cobra.Command
		args          string
		before, after annotations
		script        []kubetest.Step
		want          kubetest.Result
	}{
		{
			name: "pause", command: New, before: annotations{ours: "false", "a": "b"}, after: annotations{ours: "true", "a": "b"}, script: reported("True"),
			want: kubetest.Result{Progress: pausing + "Tenant \"demo\" is paused: any pods keep running, but Berth does not repair, change, wake or delete it.\n"},
		},
		{name: "pause without waiting", command: New, args: "--wait=false", after: annotations{ours: "true"}, want: kubetest.Result{Progress: pausing}},
		{
			name: "pause undone by something else", command: New, after: annotations{ours: "false"},
			script: []kubetest.Step{kubetest.Edit(kubetest.Annotation(ours, "false"))},
			want:   kubetest.Result{Progress: pausing, Err: `tenant "demo" is not paused: something else removed the annotation berth.dev/paused`},
		},
		{
			name: "the operator takes False as false", command: New, args: "--timeout=1s", after: annotations{ours: " False"},
			script: []kubetest.Step{kubetest.Edit(kubetest.Annotation(ours, " False"))},
			want:   kubetest.Result{Progress: pausing, Err: `tenant "demo" is not paused: something else removed the annotation berth.dev/paused`},
		},
		{
			name: "pause exported", command: New, args: "--export",
			want: kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  annotations:\n    berth.dev/paused: \"true\"\n" +
				"  name: demo\n  namespace: team\nspec:\n  version: v1.34.3\n"},
		},
		{
			name: "resume", command: NewResume, before: annotations{ours: "true"}, script: reported("False"),
			want: kubetest.Result{Progress: resuming + "Tenant \"demo\" is resumed.\n"},
		},
		{
			name: "resume ends a held deletion", command: NewResume, before: annotations{ours: "true"}, script: []kubetest.Step{kubetest.Remove},
			want: kubetest.Result{Progress: resuming + "Tenant \"demo\" is resumed, and its deletion has finished.\n"},
		},
		{
			name: "resume leaves Cluster API's pause", command: NewResume, args: "--wait=false",
			before: annotations{ours: "true", theirs: ""}, after: annotations{theirs: ""},
			want: kubetest.Result{Err: "tenant \"demo\" is still paused by the annotation cluster.x-k8s.io/paused, which is Cluster API's\n" +
				"Unless Cluster API is moving the tenant, remove it with: kubectl annotate tenantcluster demo -n team cluster.x-k8s.io/paused-"},
		},
		{
			name: "resume exported", command: NewResume, args: "--export", before: annotations{ours: "true"}, after: annotations{ours: "true"},
			want: kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  name: demo\n  namespace: team\nspec:\n  version: v1.34.3\n"},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, func(t *v1alpha1.TenantCluster) { t.Annotations = tc.before }))
			server.Script = tc.script
			got := server.Run(tc.command, strings.Fields("demo "+tc.args)...)
			var after annotations
			if tenant := server.Tenant(); tenant != nil && len(tenant.Annotations) > 0 {
				after = tenant.Annotations
			}
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(tc.after, after); diff != "" {
				t.Error(diff)
			}
			if len(server.Script) > 0 {
				t.Error("the command did not wait for the operator")
			}
		})
	}
}
