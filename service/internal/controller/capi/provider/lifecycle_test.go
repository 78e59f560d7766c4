package provider_test

import (
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/kube/clusterapi"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestATenantIsPausedWithItsOwners(t *testing.T) {
	pauseCluster := func(w *ct.World) { w.Cluster.Spec.Paused = new(true) }
	ct.Run(t, func(w *ct.World) (string, []*chain.Error) {
		until, err := clusterapi.PausedByOwners(w.Objects.Client)(t.Context(), w.Tenant)
		w.Must(err)
		return until, nil
	}, ct.Cases[string]{
		"none is paused": {},
		"the Cluster":    {Given: pauseCluster, State: "spec.paused of Cluster blue is false"},
		"the control plane, by any value": {
			Given: func(w *ct.World) { w.Plane.Annotations = map[string]string{clusterv1.PausedAnnotation: "false"} }, State: "BerthControlPlane plane is unpaused",
		},
		"a Cluster that only shares the name": {Given: func(w *ct.World) { pauseCluster(w); w.Tenant.OwnerReferences = nil }},
	})
}

func TestATenantCountsItsMachineDeployments(t *testing.T) {
	deployed := func(more func(*ct.World, *clusterv1.MachineDeployment)) func(*ct.World) {
		return func(w *ct.World) {
			deployment := &clusterv1.MachineDeployment{ObjectMeta: ct.Named("md", "Cluster", "blue"), Spec: clusterv1.MachineDeploymentSpec{Replicas: new(int32(2))}}
			deployment.Labels[clusterv1.ClusterTopologyMachineDeploymentNameLabel] = "made"
			w.Machine.Labels[clusterv1.MachineDeploymentNameLabel], w.Machine.Status.NodeRef.Name, w.Others = "md", "node", append(w.Others, deployment)
			more(w, deployment)
		}
	}
	md := clusterapi.Workers{Name: "md", Replicas: 2, Nodes: map[string]bool{"node": true}}
	ct.Run(t, func(w *ct.World) ([]clusterapi.Workers, []*chain.Error) {
		workers, err := clusterapi.WorkersOf(t.Context(), w.Objects.Client, w.Tenant)
		w.Must(err)
		return workers, nil
	}, ct.Cases[[]clusterapi.Workers]{
		"by its spec, with its Nodes": {Given: deployed(func(*ct.World, *clusterv1.MachineDeployment) {}), State: []clusterapi.Workers{md}},
		"not one that is going":       {Given: deployed(func(_ *ct.World, d *clusterv1.MachineDeployment) { ft.Deleted(d, 0) })},
		"nor another tenant's":        {Given: deployed(func(w *ct.World, _ *clusterv1.MachineDeployment) { w.Tenant.OwnerReferences = nil })},
		"a Machine that is going no longer counts": {
			Given: deployed(func(w *ct.World, _ *clusterv1.MachineDeployment) { ft.Deleted(w.Machine, 0) }),
			State: []clusterapi.Workers{{Name: "md", Replicas: 2, Nodes: map[string]bool{"node": false}}},
		},
		"one that the topology has yet to make": {
			State: []clusterapi.Workers{md, {Name: "planned", Replicas: 1}},
			Given: deployed(func(w *ct.World, _ *clusterv1.MachineDeployment) {
				w.Cluster.Spec.Topology.Workers.MachineDeployments = []clusterv1.MachineDeploymentTopology{{Name: "made"}, {Name: "planned"}}
			}),
		},
	})
}
