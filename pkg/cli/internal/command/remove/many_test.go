package remove

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func named(namespace, name, env string, edits ...func(*v1alpha1.TenantCluster)) *v1alpha1.TenantCluster {
	t := kubetest.Tenant(kubetest.Ready)
	t.Namespace, t.Name, t.Labels, t.Spec.DeletionPolicy = namespace, name, map[string]string{"env": env}, v1alpha1.DeletionPolicyPurge
	for _, edit := range edits {
		edit(t)
	}
	return t
}

func fleet(t *testing.T) *kubetest.Server {
	return kubetest.NewServer(t, named("other", "a", "dev"), named("team", "b", "prod", kubetest.Inherits(`{"deletionProtection":true}`)),
		named("team", "c", "dev"), named("team", "spare", "ci", kubetest.Pooled("")))
}

func TestDeleteMany(t *testing.T) {
	const (
		erased = "Its data and keys will be erased for good.\n"
		listed = "To be deleted:\n  team/c: " + erased
		begun  = `Deleting tenant "c" in namespace "team". ` + erased
		spare  = "Leaving out 1 tenant of a pool that nobody has claimed. To have fewer, lower the TenantPool's size.\n"
		help   = "\nRun 'berth delete --help' for usage"
	)
	for args, tc := range map[string]struct {
		want    kubetest.Result
		deleted []string
	}{
		"-l env=dev --yes": {kubetest.Result{Progress: listed + begun}, []string{"c"}},
		"-l env=dev -A --yes": {kubetest.Result{
			Progress: "To be deleted:\n  other/a: " + erased + "  team/c: " + erased + `Deleting tenant "a" in namespace "other". ` + erased + begun,
		}, []string{"a", "c"}},
		"--all --yes": {kubetest.Result{
			Progress: spare + `team/b: Error: tenant "b" is protected by spec.deletionProtection; lift that with: ` +
				`kubectl patch tenantcluster b -n team --type=merge -p '{"spec":{"deletionProtection":false}}'` + "\n" + listed + begun,
			Err: "1 of 2 tenants failed, for the reasons above: team/b",
		}, []string{"c"}},
		"-l env=dev": {want: kubetest.Result{
			Progress: listed, Err: "nothing was deleted, since there is no terminal to ask on; add --yes to agree to this: Delete 1 tenant?",
		}},
		"-l env=ci --yes": {want: kubetest.Result{Progress: spare + "No tenant is selected in namespace \"team\", so nothing was deleted.\n"}},
		"-l env=dev --export": {want: kubetest.Result{Out: "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  labels:\n    env: dev\n" +
			"  name: c\n  namespace: team\nspec:\n  deletionPolicy: Purge\n  version: v1.34.3\n---\n"}},
		"--all -n typo --yes": {want: kubetest.Result{Err: `namespace "typo" does not exist; choose another with -n`}},
		"--selector= --yes": {
			want: kubetest.Result{Err: "--selector is empty, as from a variable that is not set; give labels, or --all for every tenant" + help},
		},
		"--all -l env=dev --yes":     {want: kubetest.Result{Err: "--all cannot be combined with --selector; leave out one of them" + help}},
		"--all -A -n team --yes":     {want: kubetest.Result{Err: "--all-namespaces cannot be combined with --namespace; leave out one of them" + help}},
		"c --all --yes":              {want: kubetest.Result{Err: "a name cannot be combined with --selector, --all or --all-namespaces" + help}},
		"-A --yes":                   {want: kubetest.Result{Err: "delete needs the name of a tenant, --selector or --all" + help}},
		"--all --purge --id x --yes": {want: kubetest.Result{Err: "--id needs the name of a tenant, in place of --selector or --all" + help}},
	} {
		t.Run(args, func(t *testing.T) {
			server := fleet(t)
			got := server.Run(New, strings.Fields("--wait=false "+args)...)
			living := slices.DeleteFunc([]string{"a", "b", "c", "spare"}, func(name string) bool { return slices.Contains(tc.deleted, name) })
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(living, server.Living("tenantclusters")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestManyAreAllDeletedBeforeAnyIsWaitedFor(t *testing.T) {
	server := fleet(t)
	var living []string
	server.Script = []kubetest.Step{func(s *kubetest.Server) { living = s.Living("tenantclusters") }, kubetest.RemoveAll("tenantclusters")}
	got := server.Run(New, "-A", "-l", "env=dev", "--yes")
	lines := strings.Split(strings.TrimSpace(got.Progress), "\n")
	ends := slices.Sorted(slices.Values(lines[len(lines)-2:]))
	want := []any{"", []string{"b", "spare"}, []string{`other/a: Tenant "a" is deleted.`, `team/c: Tenant "c" is deleted.`}}
	if diff := cmp.Diff(want, []any{got.Err, living, ends}); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheListedTenantsAreDeleted(t *testing.T) {
	for _, args := range []string{"", "--purge"} {
		server := fleet(t)
		meanwhile := func() {
			server.Put(named("other", "a", "dev", func(t *v1alpha1.TenantCluster) { t.UID = types.UID("other") }))
			server.Put(named("team", "new", "dev"))
		}
		server.Put(named("other", "a", "dev", func(t *v1alpha1.TenantCluster) { t.Spec.DeletionPolicy = "" }))
		got := server.Run(answering(slowYes{meanwhile}), strings.Fields("-A -l env=dev --wait=false "+args)...)
		want := []any{"1 of 2 tenants failed, for the reasons above: other/a", true, []string{"a", "b", "new", "spare"}}
		if diff := cmp.Diff(want, []any{got.Err, strings.Contains(got.Progress, "was replaced"), server.Living("tenantclusters")}); diff != "" {
			t.Errorf("%q: %s", args, diff)
		}
	}
}

func TestTheQuestionHasTheTemplatesPolicy(t *testing.T) {
	got := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, kubetest.Inherits(`{"deletionPolicy":"Purge"}`))).Run(New, "demo")
	if !strings.HasSuffix(got.Err, "will be erased for good.") {
		t.Errorf("got %+v", got)
	}
}
