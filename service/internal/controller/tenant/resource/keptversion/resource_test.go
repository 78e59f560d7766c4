package keptversion

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/placement"
)

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r
}

// observe returns the stored tenant's annotation, and lets the next pass see it.
func observe(w *tt.World, pass tt.Pass) string {
	stored := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: pass.Object.Namespace, Name: pass.Object.Name}}
	w.Find(stored)
	w.Tenant.Annotations = stored.Annotations
	return stored.Annotations[v1alpha1.MinimumVersionAnnotation]
}

func retained(raised string, adjust func(*controllercontext.Context)) func(*tt.World) {
	return func(w *tt.World) {
		w.Running()
		w.Put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", UID: "first"}})
		w.Keep(placement.Kept{Cause: v1alpha1.KeptRetained, Annotations: map[string]string{v1alpha1.MinimumVersionAnnotation: raised}})
		w.Adjust = adjust
	}
}

func TestEnsureCreated(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[string]{
		"no keys":        {Reason: "A new tenant has no past.", Given: (*tt.World).Placed},
		"running tenant": {Reason: "Whoever removes the annotation later means it.", Given: (*tt.World).Running},
		"raised": {
			Reason: "The manifest's version is older than the data's.",
			Given:  retained("v1.35.2", nil),
			Want:   tt.Result{Writes: []string{"patch TenantCluster demo"}, Stopped: true},
			State:  "v1.35.2",
		},
		"never raised":           {Reason: "There is nothing to put back.", Given: retained("", nil)},
		"the manifest caught up": {Reason: "The annotation would change nothing.", Given: retained(tt.Version, nil)},
		"being purged": {
			Reason: "The tenant will start empty.",
			Given:  retained("v1.35.2", func(cc *controllercontext.Context) { cc.Record.Kept.Action = v1alpha1.ActionPurge }),
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[string]{
		"running tenant": {Reason: "There is nothing to undo.", Given: func(w *tt.World) { w.Running(); w.Terminating() }},
	})
}
