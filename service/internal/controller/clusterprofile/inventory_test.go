package clusterprofile

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/tenantrecord"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestAProfileRepeatsItsTenant(t *testing.T) {
	type state struct {
		Health     metav1.ConditionStatus
		Properties string
		Writes     []string
	}
	made := []string{"create ClusterProfile", "status ClusterProfile"}
	ft.Run(t, func(w *ft.World) (s state, _ []*chain.Error) {
		r := reconciler{objects: w.Objects, records: tenantrecord.Records{Objects: w.Objects, Namespace: "berth"}}
		for range 2 {
			_, err := r.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w.Tenant)})
			w.Must(err)
		}
		if found := profile(w.Tenant); w.Find(found) && len(found.Status.Conditions) > 0 {
			s.Health = found.Status.Conditions[0].Status
			for _, property := range found.Status.Properties {
				s.Properties += property.Name + " "
			}
		}
		s.Writes = w.Writes()
		return s, nil
	}, ft.Cases[state]{
		"none before the tenant has begun": {},
		"unknown nodes are not counted":    {Given: func(w *ft.World) { w.Tenant.Status.ID = "id" }, State: state{"True", "id.berth.dev phase.berth.dev ", made}},
		"a paused tenant is not vouched for": {State: state{"Unknown", "id.berth.dev phase.berth.dev nodes.berth.dev ", made}, Given: func(w *ft.World) {
			w.Tenant.Status.ID, w.Tenant.Status.Nodes = "id", &v1alpha1.NodesStatus{}
			w.Tenant.Status.Conditions = append(w.Tenant.Status.Conditions, metav1.Condition{Type: "Paused", Status: "True"})
		}},
		"another tool's profile is left alone": {Given: func(w *ft.World) { w.Tenant.Status.ID, w.Others = "id", []client.Object{profile(w.Tenant)} }},
	})
}
