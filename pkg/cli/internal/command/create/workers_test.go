package create

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestCreateWithWorkers(t *testing.T) {
	holds := func(kind string) func(*v1alpha1.TenantCluster) {
		return kubetest.Condition(kind, metav1.ConditionTrue, "")
	}
	ready := kubetest.Edit(kubetest.Ready, func(t *v1alpha1.TenantCluster) { t.Status.ID = "new" },
		holds("NodesReady"), kubetest.Condition("AddonsRunning", metav1.ConditionFalse, "No DNS yet."))
	earlier := func(spec string) client.Object {
		return kubetest.Object("berth.dev/v1alpha1", "NodePool", "name: demo, namespace: team, generation: 1", "spec: {clusterName: demo, "+spec+"}")
	}
	for name, c := range map[string]struct {
		before                   []client.Object
		condition, progress, err string
	}{
		"it waits for the addons":             {condition: "Ready", progress: "No DNS yet.\nTenant \"demo\" is Ready"},
		"a deleted tenant's pool is taken up": {before: []client.Object{earlier("pods: {}, replicas: 9")}, condition: "Ready", progress: "is Ready"},
		"a pool of hosts is not":              {before: []client.Object{earlier("replicas: 9")}, err: "with other workers"},
		"a stall ends the wait":               {condition: "Stalled", err: "gets no workers: Said."},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, c.before...)
			pool := func(tenantID, condition string) kubetest.Step {
				return kubetest.Status("nodepools", fmt.Sprintf(`observedGeneration: %d, tenantID: %s, conditions: [{type: %s, status: "True", message: Said.}]`,
					len(c.before)+1, tenantID, condition))
			}
			// Each of the three waits gets its own script.
			server.Script = []kubetest.Step{ready}
			server.Before = map[string]kubetest.Step{"watch nodepools": func(s *kubetest.Server) {
				s.Script = []kubetest.Step{pool("old", "Stalled"), pool("new", c.condition)}
				s.Before["watch tenantclusters"] = kubetest.Edit(holds("AddonsRunning"), holds("TunnelReady"))
			}}
			got := server.Run(New, "demo", "--workers", "2", "--timeout=30s")
			if !strings.Contains(got.Progress, c.progress) || !strings.Contains(got.Err, c.err) || c.err == "" && got.Err != "" {
				t.Errorf("got %+v", got)
			}
			if spec := fmt.Sprint(server.Objects("nodepools")[0].Object["spec"]); server.Tenant() != nil && !strings.Contains(spec, "replicas:2") {
				t.Errorf("the pool is %s", spec)
			}
		})
	}
}

func TestExportWithWorkers(t *testing.T) {
	got := kubetest.NewServer(t).Run(New, "demo", "--export", "--workers=3", "--worker-type=Emulated")
	_, pool, _ := strings.Cut(got.Out, "---\n")
	const want = "apiVersion: berth.dev/v1alpha1\nkind: NodePool\nmetadata:\n  name: demo\n" +
		"spec:\n  clusterName: demo\n  microVMs:\n    emulation: true\n  replicas: 3\n"
	if pool != want {
		t.Errorf("got %+v", got)
	}
}
