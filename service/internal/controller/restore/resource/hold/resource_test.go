package hold

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Records: w.Records, Copies: w.Copies})
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func stopping(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStopping); w.Obey() }

func metadata(id, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: rt.Namespace, Name: id + component, Labels: map[string]string{v1alpha1.TenantIDLabel: id, owned.ComponentLabel: component}}
}

func pod(edit func(*corev1.Pod)) func(*rt.World) {
	return func(w *rt.World) {
		stopping(w)
		p := &corev1.Pod{ObjectMeta: metadata("b", controlPlane)}
		edit(p)
		w.Put(p)
	}
}

func deployment(edit func(*appsv1.Deployment)) func(*rt.World) {
	return func(w *rt.World) {
		stopping(w)
		d := &appsv1.Deployment{ObjectMeta: metadata("b", controlPlane)}
		d.Spec.Template.ObjectMeta, d.Spec.Replicas = d.ObjectMeta, new(int32(0))
		edit(d)
		w.Put(d)
	}
}

func TestEnsureCreated(t *testing.T) {
	waits, copies := rt.Result{Error: "waiting Running"}, rt.Result{Wrote: v1alpha1.RestoreCopying}
	rt.Run(t, created, nil, map[string]rt.Case{
		"the plan is stored, and the tenant waited for": {
			Given: func(w *rt.World) {
				w.Adjust = func(cc *controllercontext.Context) {
					cc.Planned = w.Keyring()
					cc.Planned.Hold = &restorehold.Hold{Name: "undo", Previous: rt.Home, Target: rt.Beside}
				}
			},
			Want: rt.Result{Error: "waiting Running", Changes: rt.Lines("+ hold undo [home/b/1] to [home/b/2]")},
		},
		"a keyring that changed since the check is not held": {
			Given: func(w *rt.World) {
				checked := w.Keyring()
				checked.Hold = &restorehold.Hold{Name: "undo"}
				w.EditKeyring(func(record *tenantrecord.Record) { record.Hold = &restorehold.Hold{Name: "rival"} })
				w.Adjust = func(cc *controllercontext.Context) { cc.Planned = checked }
			},
			Want: rt.Result{Error: "transient ReconcileError"}, Says: []string{"modified"},
		},
		"a paused tenant says so": {
			Given: func(w *rt.World) {
				w.Hold(rt.Beside, v1alpha1.RestoreStopping)
				w.EditTenant(func(t *v1alpha1.TenantCluster) {
					rt.SetCondition(&t.Status.Conditions, v1alpha1.ConditionPaused, metav1.ConditionTrue, "Paused")
				})
			},
			Want: rt.Result{Error: "stalled Paused"}, Says: []string{"berth resume blue"},
		},
		"a tenant that is being deleted gets no copy": {
			Given: func(w *rt.World) { stopping(w); w.EditTenant(func(t *v1alpha1.TenantCluster) { rt.Deleting(t) }) }, Want: waits,
		},
		"an absent tenant has nothing to stop":  {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStopping); w.Retain() }, Want: copies},
		"a Deployment at zero":                  {Given: deployment(func(*appsv1.Deployment) {}), Want: copies},
		"a Deployment that wants a pod":         {Given: deployment(func(d *appsv1.Deployment) { *d.Spec.Replicas = 1 }), Want: waits},
		"a Deployment whose change is not seen": {Given: deployment(func(d *appsv1.Deployment) { d.Generation = 2 }), Want: waits},
		"a pod that runs":                       {Given: pod(func(*corev1.Pod) {}), Want: waits, Says: []string{"(1 left)"}},
		"a pod in its grace period": {
			Given: pod(func(p *corev1.Pod) { rt.Deleting(p); p.DeletionTimestamp.Time = rt.Now.Add(time.Second) }), Want: waits,
		},
		"a pod on a dead node":  {Given: pod(func(p *corev1.Pod) { rt.Deleting(p) }), Want: copies},
		"a pod that has ended":  {Given: pod(func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed }), Want: copies},
		"a pod of the tunnel":   {Given: pod(func(p *corev1.Pod) { p.ObjectMeta = metadata("b", "tunnel") }), Want: copies},
		"a neighbour's pod":     {Given: pod(func(p *corev1.Pod) { p.ObjectMeta = metadata("g", controlPlane) }), Want: copies},
		"a copy goes on":        {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreCopying); w.Obey() }},
		"no step back is taken": {Given: func(w *rt.World) { w.Hold(rt.Beside, v1alpha1.RestoreStarting); w.Obey() }},
	})
}
