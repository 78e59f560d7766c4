package addons

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

func TestWhatPodsAndMicroVMsNeed(t *testing.T) {
	w := tt.NewWorld(t)
	w.Joined()
	cc := w.Context()
	testenv.Equal(t, "without such a pool", nil, ownNodes(cc))
	before := cc.Pins().KubeProxy.Inputs

	cc.Pools = []v1alpha1.NodePool{tt.PodPool()}
	testenv.Golden(t, "ownnodes.yaml", ownNodes(cc))
	testenv.Says(t, kubeProxy(cc)[2].(*corev1.ConfigMap).Data["config.conf"], "maxPerCore: 0", "oomScoreAdj: 0")
	testenv.Equal(t, "kube-proxy would be kept as it was", false, before.Agree(cc.Pins().KubeProxy.Inputs))

	cc.Spec.Addons.Storage.Enabled = new(false)
	testenv.Equal(t, "objects without the StorageClass", 2, len(ownNodes(cc)))
}

func TestTheNodeProxyRunsOnlyWhereANodeNeedsIt(t *testing.T) {
	pod := tenantapi.Node{Name: "quick-0", Pooled: tenantapi.Pooled{Own: true}}
	for name, tc := range map[string]struct {
		pools []v1alpha1.NodePool
		nodes []tenantapi.Node
		want  int
	}{
		"no pool":          {want: 1},
		"a pod":            {pools: []v1alpha1.NodePool{tt.PodPool()}, nodes: []tenantapi.Node{pod}},
		"a pod and a host": {pools: []v1alpha1.NodePool{tt.PodPool()}, nodes: []tenantapi.Node{{Name: "host"}, pod}, want: 1},
	} {
		w := tt.NewWorld(t)
		w.Joined()
		cc := w.Context()
		cc.Object.Status.Endpoint.Type, cc.Pools, cc.Nodes.Items = v1alpha1.EndpointGateway, tc.pools, tc.nodes
		testenv.Equal(t, name, tc.want, len(nodeProxy(cc, "image")))
	}
}
