package remove

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

// answering is the command at a terminal on which the user types in.
func answering(in io.Reader) func(genericiooptions.IOStreams) *cobra.Command {
	return func(streams genericiooptions.IOStreams) *cobra.Command {
		streams.In = in
		return newCommand(streams, true)
	}
}

func TestDelete(t *testing.T) {
	const (
		asked   = `Delete tenant "demo" in namespace "team"? Its data and keys will be erased for good. [y/N] `
		started = "Deleting tenant \"demo\" in namespace \"team\". Its data and keys will be erased for good.\n"
		paused  = "The tenant is paused, so its deletion waits until you run: berth resume demo -n team\n"
		ended   = "Tenant \"demo\" is deleted.\n"
	)
	for _, tc := range []struct {
		name     string
		edit     func(*v1alpha1.TenantCluster)
		args     string
		answer   string
		script   []kubetest.Step
		want     kubetest.Result
		wantKept bool
	}{
		{
			name: "waits until gone", args: "--yes",
			script: []kubetest.Step{kubetest.Edit(kubetest.Phase(v1alpha1.TenantTerminating, "Waiting for 1 pod.")), kubetest.Remove},
			want:   kubetest.Result{Progress: started + "  Waiting for 1 pod.\n" + ended},
		},
		{name: "agreed", answer: "Yes\r\n", script: []kubetest.Step{kubetest.Remove}, want: kubetest.Result{Progress: asked + started + ended}},
		{name: "declined", answer: "\n", wantKept: true, want: kubetest.Result{Progress: asked, Err: `tenant "demo" was not deleted`}},
		{
			name: "nobody to ask", wantKept: true, edit: func(t *v1alpha1.TenantCluster) { t.Spec.DeletionPolicy = v1alpha1.DeletionPolicyRetain },
			want: kubetest.Result{Err: `tenant "demo" was not deleted, since there is no terminal to ask on; ` +
				"add --yes, and its data and keys will be retained for a later tenant of the same name"},
		},
		{
			name: "protected", args: "--yes", wantKept: true, edit: func(t *v1alpha1.TenantCluster) { t.Spec.DeletionProtection = true },
			want: kubetest.Result{Err: `tenant "demo" is protected by spec.deletionProtection; lift that with: ` +
				`kubectl patch tenantcluster demo -n team --type=merge -p '{"spec":{"deletionProtection":false}}'`},
		},
		{
			name: "paused", args: "--yes", edit: kubetest.Annotation(v1alpha1.PausedAnnotation, "true"), script: []kubetest.Step{kubetest.Remove},
			want: kubetest.Result{Progress: started + "  " + paused + ended},
		},
		{
			name: "paused, no wait", args: "--yes --wait=false", edit: kubetest.Annotation(v1alpha1.PausedAnnotation, "true"),
			want: kubetest.Result{Progress: started + paused},
		},
		{
			name: "export", args: "--yes --export", wantKept: true,
			want: kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  name: demo\n  namespace: team\nspec:\n  version: v1.34.3\n"},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tenant := kubetest.Tenant(kubetest.Ready)
			if tc.edit != nil {
				tc.edit(tenant)
			}
			server := kubetest.NewServer(t, tenant)
			server.Script = tc.script
			command := New
			if tc.answer != "" {
				command = answering(strings.NewReader(tc.answer))
			}
			if diff := cmp.Diff(tc.want, server.Run(command, strings.Fields("tc/demo "+tc.args)...)); diff != "" {
				t.Error(diff)
			}
			if left := server.Tenant(); (left != nil && left.DeletionTimestamp == nil) != tc.wantKept {
				t.Errorf("want kept: %t, got %+v", tc.wantKept, left)
			}
		})
	}
}

// slowYes answers yes after something else has happened.
type slowYes struct{ meanwhile func() }

func (s slowYes) Read(into []byte) (int, error) {
	s.meanwhile()
	return copy(into, "y\n"), nil
}

func TestTenantReplacedDuringTheQuestionIsKept(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant())
	replace := func() { server.Put(kubetest.Tenant(func(t *v1alpha1.TenantCluster) { t.UID = "other" })) }
	got := server.Run(answering(slowYes{replace}), "demo", "--wait=false")
	if !strings.Contains(got.Err, "was replaced") || server.Tenant().DeletionTimestamp != nil {
		t.Errorf("got %+v", got)
	}
}
