package create

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestTemplateLabelsAndTTL(t *testing.T) {
	const head, help = "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n", "\nRun 'berth create --help' for usage"
	for args, want := range map[string]kubetest.Result{
		"--export|--template=Standard|--ttl=3d|--labels=a=b, c = d": {
			Out: head + "  labels:\n    a: b\n    c: d\n  name: demo\nspec:\n  templateName: standard\n  ttl: 72h0m0s\n",
		},
		"--export|--template=a|--version=1.33.0|--deletion-protection=false": {
			Out: head + "  name: demo\nspec:\n  deletionProtection: false\n  templateName: a\n  version: v1.33.0\n",
		},
		"--template=":     {Err: "--template is empty; name a TenantTemplate, or leave the flag out" + help},
		"--ttl=-1h":       {Err: "--ttl must be at least 1s, not -1h0m0s" + help},
		"--template=typo": {Err: `there is no TenantTemplate "typo"; list those that you may use with: berth policy -n team`},
		"--template=bare": {Err: `TenantTemplate "bare" has no Kubernetes version; add --version`},
	} {
		server := kubetest.NewServer(t, kubetest.Object("berth.dev/v1alpha1", "TenantTemplate", "name: bare", "spec: {}"))
		if diff := cmp.Diff(want, server.Run(New, strings.Split("demo|"+args, "|")...)); diff != "" || server.Tenant() != nil {
			t.Errorf("%s: %s", args, diff)
		}
	}
}

func TestATemplatesWorkersAreWaitedFor(t *testing.T) {
	const (
		creating = "Creating tenant \"demo\" in namespace \"team\", from template \"standard\".\n"
		ready    = "Tenant \"demo\" is Ready at https://api.example.com:30443\nGet its kubeconfig with: berth kubeconfig demo -n team > demo.kubeconfig\n"
	)
	for name, tc := range map[string]struct {
		pools, condition string
		want             kubetest.Result
	}{
		"until a pod can run": {`[{"name":"a"}]`, "Ready", kubetest.Result{Progress: creating + "  No node.\n" + ready}},
		"not without any":     {`[{"name":"a","replicas":0}]`, "Stalled", kubetest.Result{Progress: creating + ready}},
		"not past a stall": {`[{"name":"a"}]`, "Stalled", kubetest.Result{Progress: creating, Err: "NodePool \"demo-a\" gets no workers: Said.\n" +
			"The tenant exists, and its workers start by themselves once they can. Remove it with: berth delete demo -n team"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Object("berth.dev/v1alpha1", "NodePool", "namespace: team, name: demo-a, labels: {berth.dev/template-pool: a}",
				"spec: {clusterName: demo}\nstatus: {tenantID: id, conditions: [{type: "+tc.condition+`, status: "True", message: `+
					map[string]string{"Ready": `""`, "Stalled": "Said."}[tc.condition]+"}]}"))
			server.Refuse["get tenanttemplates"] = kubetest.Forbidden("tenanttemplates")
			server.Script = []kubetest.Step{kubetest.Edit(kubetest.Ready, kubetest.FromTemplate(`{"nodePools":`+tc.pools+`}`, "{}"),
				kubetest.Condition("NodesReady", metav1.ConditionFalse, "No node."), func(t *v1alpha1.TenantCluster) { t.Status.ID = "id" })}
			server.Before = map[string]kubetest.Step{"list nodepools": func(s *kubetest.Server) {
				s.Before["watch tenantclusters"] = kubetest.Edit(kubetest.Condition("NodesReady", metav1.ConditionTrue, ""),
					kubetest.Reason("TunnelReady", metav1.ConditionFalse, v1alpha1.ReasonDisabled, ""))
			}}
			if diff := cmp.Diff(tc.want, server.Run(New, "demo", "--template=standard", "--timeout=30s")); diff != "" {
				t.Error(diff)
			}
		})
	}
}
