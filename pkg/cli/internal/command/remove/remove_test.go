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
		asked   = `Delete tenant "demo" in namespace "team"? Its data and keys will be kept for the grace period, in which berth undelete brings it back. [y/N] `
		started = "Deleting tenant \"demo\" in namespace \"team\". Its data and keys will be kept for the grace period, in which berth undelete brings it back.\n"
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
		{
			name: "never ran", args: "--yes --wait=false", edit: func(t *v1alpha1.TenantCluster) { t.Status.Version = "" },
			want: kubetest.Result{Progress: `Deleting tenant "demo" in namespace "team". ` +
				"Its data and keys will be kept only if it has stored something, since it has never been Ready.\n"},
		},
		{name: "declined", answer: "\n", wantKept: true, want: kubetest.Result{Progress: asked, Err: `tenant "demo" was not deleted`}},
		{
			name: "nobody to ask", wantKept: true, edit: func(t *v1alpha1.TenantCluster) { t.Spec.DeletionPolicy = v1alpha1.DeletionPolicyRetain },
			want: kubetest.Result{Err: `tenant "demo" was not deleted, since there is no terminal to ask on; ` +
				`add --yes to agree to this: Delete tenant "demo" in namespace "team"? Its data and keys will be retained for a later tenant of the same name.`},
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

func TestPurge(t *testing.T) {
	for name, tc := range map[string]struct {
		args, refused string
		policy        v1alpha1.DeletionPolicy
		action        v1alpha1.DeletedTenantAction
		err           string
	}{
		"a living tenant, and not the deleted one of its name": {args: "--purge --yes", policy: v1alpha1.DeletionPolicyPurge},
		"a deleted tenant, and not the living one":             {args: "--purge --yes --id old", action: v1alpha1.ActionPurge},
		"no yes":                {args: "--purge --id old", err: "nothing was erased, since there is no terminal"},
		"an unknown ID":         {args: "--purge --yes --id other", err: `no deleted tenant "demo" with the ID "other"`},
		"an ID without --purge": {args: "--yes --id old", err: "--id needs --purge"},
		"an empty ID":           {args: "--purge --yes --id=", err: "--id needs --purge"},
		"a refused deletion leaves the policy as it was": {args: "--purge --yes", refused: "delete tenantclusters", err: "forbidden"},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(), kubetest.Deleted("team", "old", v1alpha1.KeptDeleted))
			server.Refuse = map[string]error{tc.refused: kubetest.Forbidden("tenantclusters")}
			got := server.Run(New, strings.Fields("demo --wait=false "+tc.args)...)
			if !strings.Contains(got.Err, tc.err) || (got.Err == "") != (tc.err == "") {
				t.Errorf("got %+v", got)
			}
			tenant := server.Tenant()
			if diff := cmp.Diff([]any{tc.policy, tc.policy != "", tc.action},
				[]any{tenant.Spec.DeletionPolicy, tenant.DeletionTimestamp != nil, server.Action()}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPurgeNamesTheEarlierTenantThatItLeaves(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(), kubetest.Deleted("team", "old", v1alpha1.KeptDeleted))
	server.Script = []kubetest.Step{kubetest.Remove}
	if got := server.Run(New, "demo", "--purge", "--yes"); got.Err != "" || !strings.Contains(got.Progress, "is still kept: old") {
		t.Errorf("got %+v", got)
	}
}
