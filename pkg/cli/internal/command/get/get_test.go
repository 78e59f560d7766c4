package get

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestGet(t *testing.T) {
	const help = "\nRun 'berth get --help' for usage"
	for args, want := range map[string]kubetest.Result{
		"": {Out: `NAME   PHASE   READY   VERSION   NODES       ENDPOINT                        AGE
demo   Ready   True    v1.34.3   <unknown>   https://api.example.com:30443   <unknown>
`},
		"-A -o wide": {
			Out: `NAMESPACE   NAME   PHASE    READY     VERSION   NODES       ENDPOINT                        AGE         PODS   KUBELETS    STORE     MESSAGE
shop        new    Paused   Unknown   <none>    <unknown>   <none>                          <unknown>   0/0    <unknown>   <none>    <none>
team        demo   Ready    True      v1.34.3   <unknown>   https://api.example.com:30443   <unknown>   1/1    <unknown>   default   All is well.
`,
		},
		"-A -l tier=gold -o name":                  {Out: "tenantcluster.berth.dev/new\n"},
		"tenantcluster.berth.dev/demo -o NAME":     {Out: "tenantcluster.berth.dev/demo\n"},
		"new -n shop -o jsonpath={.spec.later}":    {Out: "kept"},
		"-A -o jsonpath={.items[*].metadata.name}": {Out: "new demo"},
		"-l tier=gold":         {Progress: "No tenants found in namespace \"team\".\n"},
		"-n other":             {Progress: "No tenants found: namespace \"other\" does not exist.\n"},
		"-l tier=gold -o yaml": {Out: "apiVersion: v1\nitems: []\nkind: List\nmetadata:\n  resourceVersion: \"\"\n"},
		"other -w": {Err: `tenant "other" not found in namespace "team"; list all tenants with: berth get -A` +
			"\nFor those that can be undeleted, add --deleted."},
		"-L a=b":  {Err: `--label-columns takes the keys of labels, not "a=b"; to select by a label, use -l` + help},
		"demo -A": {Err: "a name cannot be combined with --all-namespaces or --selector" + help},
		"-o xml":  {Err: `--output must be wide, json, yaml, name, jsonpath=TEMPLATE or go-template=TEMPLATE, not "xml"` + help},
	} {
		t.Run(args, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready), kubetest.Object("berth.dev/v1alpha1", "TenantCluster",
				`name: new, namespace: shop, labels: {tier: gold}, annotations: {berth.dev/paused: "true"}`, "spec: {later: kept}"))
			if diff := cmp.Diff(want, server.Run(New, strings.Fields(args)...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNodesAndStep(t *testing.T) {
	for _, tc := range []struct {
		name, step string
		nodes      v1alpha1.NodesStatus
		want       []string
	}{
		{"no nodes, at rest", "v1.34.3", v1alpha1.NodesStatus{}, []string{"v1.34.3", "0/0", "<none>"}},
		{
			"moving", "v1.35.1", v1alpha1.NodesStatus{Total: 3, Ready: 2, Versions: []string{"v1.33.0", "v1.34.3"}}, []string{
				"v1.34.3->v1.35.1", "2/3", "v1.33.0,v1.34.3",
			},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tenant := kubetest.Tenant(kubetest.Ready)
			tenant.Status.StepVersion, tenant.Status.Nodes = tc.step, &tc.nodes
			cells := strings.Fields(kubetest.NewServer(t, tenant).Run(New, "-o", "wide", "--no-headers").Out)
			if diff := cmp.Diff(tc.want, []string{cells[3], cells[4], cells[8]}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// watcher is a user who interrupts on seeing that the tenant is gone.
type watcher struct {
	screen    bytes.Buffer
	interrupt func()
}

func (w *watcher) Write(data []byte) (int, error) {
	if bytes.Contains(data, []byte("Gone")) {
		w.interrupt()
	}
	return w.screen.Write(data)
}

func TestWatchShowsEachChangeOnce(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Phase(v1alpha1.TenantProvisioning, "1 of 5")))
	server.Script = []kubetest.Step{
		kubetest.Edit(kubetest.Phase(v1alpha1.TenantProvisioning, "2 of 5")),
		kubetest.Drop(),
		kubetest.Edit(kubetest.Ready),
		kubetest.Drop(kubetest.Remove),
	}
	server.Kubeconfig()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	user := &watcher{interrupt: interrupt}
	got := server.Execute(ctx, func(streams genericiooptions.IOStreams) *cobra.Command {
		streams.Out = user
		return New(streams)
	}, "-w")

	var phases []string
	for line := range strings.Lines(user.screen.String()) {
		phases = append(phases, strings.Fields(line)[1])
	}
	if diff := cmp.Diff([]string{"PHASE", "Provisioning", "Ready", "Gone"}, phases) + cmp.Diff(kubetest.Result{}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWatchNeedsAClusterToStart(t *testing.T) {
	server := kubetest.NewServer(t)
	server.Stop()
	if got := server.Run(New, "-w"); !strings.HasPrefix(got.Err, "cannot reach the cluster") {
		t.Errorf("got %+v", got)
	}
}

func TestEndsAndLabels(t *testing.T) {
	object := func(kind, metadata, rest string) *unstructured.Unstructured {
		return kubetest.Object("berth.dev/v1alpha1", kind, "namespace: team, "+metadata, rest)
	}
	const ends = `status: {expiresAt: "2030-01-01T00:00:00Z"}`
	for args, want := range map[string][]string{
		"":                      {"EXPIRES", "<none>", "2031-01-01T00:00:00Z", "<protected>", "2030-01-01T00:00:00Z"},
		"a":                     {"AGE", "<unknown>"},
		"demo":                  {"EXPIRES", "2031-01-01T00:00:00Z"},
		"-L x,example.com/team": {"TEAM", "shop", "<none>", "<none>", "<none>"},
	} {
		server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Pooled("job")), object("TenantClaim", "name: job", strings.Replace(ends, "2030", "2031", 1)),
			object("TenantCluster", "name: a, labels: {example.com/team: shop}", ""), object("TenantCluster", "name: short", ends),
			object("TenantCluster", "name: kept", "spec: {deletionProtection: true}\n"+ends))
		var lastColumn []string
		for line := range strings.Lines(server.Run(New, strings.Fields(args)...).Out) {
			cells := strings.Fields(line)
			lastColumn = append(lastColumn, cells[len(cells)-1])
		}
		if diff := cmp.Diff(want, lastColumn); diff != "" {
			t.Errorf("%q: %s", args, diff)
		}
	}
}
