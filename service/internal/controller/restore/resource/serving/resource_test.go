package serving

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

func build(w *rt.World) *Resource {
	r, err := New()
	w.Must(err)
	return r
}

func created(w *rt.World) rt.Method { return build(w).EnsureCreated }

func phase(cc *controllercontext.Context) []string { return rt.Lines(string(cc.Object.Status.Phase)) }

// released leaves a tenant that has seen the new prefix, and is not Ready yet.
func released(edit func(*v1alpha1.TenantCluster)) func(*rt.World) {
	return func(w *rt.World) {
		w.Hold(rt.Beside, v1alpha1.RestoreStarting)
		w.Obey()
		w.EditKeyring(func(record *tenantrecord.Record) { record.Hold = nil })
		w.EditTenant(edit)
	}
}

func holds(conditionType, reason string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) {
		rt.SetCondition(&t.Status.Conditions, conditionType, metav1.ConditionTrue, reason)
	}
}

func TestEnsureCreated(t *testing.T) {
	running, starting := rt.Lines("Running"), released(func(*v1alpha1.TenantCluster) {})
	waits, complete := rt.Result{Error: "waiting Running", Found: running}, rt.Result{Found: rt.Lines("Complete")}
	rt.Run(t, created, phase, map[string]rt.Case{
		"a tenant that starts": {Given: starting, Want: waits},
		"a tenant that serves": {Given: released(holds("Ready", "Provisioned")), Want: complete},
		"Ready on the old prefix does not count": {
			Given: released(func(t *v1alpha1.TenantCluster) { holds("Ready", "Provisioned")(t); t.Status.DataStore = rt.Home }), Want: waits,
		},
		"a hibernated tenant": {
			Given: released(func(t *v1alpha1.TenantCluster) { t.Spec.Hibernated, t.Status.Phase = true, v1alpha1.TenantHibernated }), Want: complete,
		},
		"a tenant that needs its owner": {
			Given: released(holds("Stalled", "InvalidCA")), Want: rt.Result{Error: "stalled InvalidCA", Found: running}, Says: []string{"the data is restored"},
		},
		"a stall of an older spec is no news": {
			Given: released(func(t *v1alpha1.TenantCluster) { holds("Stalled", "ValidationFailed")(t); t.Generation++ }), Want: waits,
		},
		"a later restore that holds the tenant may yet give it back": {
			Given: func(w *rt.World) {
				starting(w)
				w.EditKeyring(func(record *tenantrecord.Record) { record.Hold = &restorehold.Hold{Name: "next"} })
			},
			Want: waits,
		},
		"data that was replaced before it served is no success": {
			Given: func(w *rt.World) {
				starting(w)
				w.EditKeyring(func(record *tenantrecord.Record) { record.Prefix = "/b/3" })
			},
			Want: rt.Result{Error: "invalid Superseded", Found: running},
		},
		"a tenant that was deleted with Retain": {
			Given: func(w *rt.World) { starting(w); w.Retain() }, Want: rt.Result{Error: "invalid TenantNotFound", Found: running},
		},
	})
}
