package expiry

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

func ensure(w *tt.World) tt.Method {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	aged := func(age, ttl time.Duration) func(*tt.World) {
		return func(w *tt.World) {
			w.Tenant.CreationTimestamp, w.Tenant.Spec.TTL = metav1.NewTime(tt.Now.Add(-age)), &metav1.Duration{Duration: ttl}
		}
	}
	is := func(state string) tt.Conditions { return tt.Conditions{v1alpha1.ConditionExpiring: state} }
	left := func(w *tt.World, pass tt.Pass) time.Duration {
		// Protection keeps the table's second pass from deleting the tenant.
		if end := pass.Object.Status.ExpiresAt; end != nil {
			w.Tenant.Spec.DeletionProtection = true
			return end.Sub(tt.Now)
		}
		return 0
	}
	tt.Run(t, ensure, left, tt.Cases[time.Duration]{
		"no ttl":    {},
		"time left": {Given: aged(0, time.Hour), Want: tt.Result{Conditions: is("False TimeLeft"), RequeueAfter: 54 * time.Minute}, State: time.Hour},
		"the last tenth": {
			Given: aged(54*time.Minute, time.Hour), Want: tt.Result{Conditions: is("True ExpiresSoon"), RequeueAfter: 6 * time.Minute}, State: 6 * time.Minute,
			Says: []string{"2026-01-01T12:06:00Z", "berth extend"},
		},
		"the warning is a day at most": {
			Given: aged(0, 1000*time.Hour), Want: tt.Result{Conditions: is("False TimeLeft"), RequeueAfter: 976 * time.Hour}, State: 1000 * time.Hour,
		},
		"the end is first said": {Given: aged(time.Hour, time.Hour), Want: tt.Result{Conditions: is("True Expired"), RequeueAfter: 1}},
		"and then carried out": {
			Given: aged(time.Hour, time.Hour), Then: func(w *tt.World) { w.Tenant.Spec.DeletionProtection = false },
			Want: tt.Result{Writes: []string{"delete TenantCluster demo"}, Stopped: true, RequeueAfter: 1},
		},
		"the template protects it": {
			Given: func(w *tt.World) {
				aged(2*time.Hour, time.Hour)(w)
				w.Inherit(`{"tenant": {"deletionProtection": true}}`)
			},
			Want: tt.Result{Conditions: is("False DeletionProtected")}, State: -time.Hour,
		},
		"the ttl is removed": {Given: aged(time.Hour, time.Hour), Then: func(w *tt.World) { w.Tenant.Spec.TTL = nil }},
		"a policy does not let it be removed": {
			Given: aged(0, time.Hour),
			Then: func(w *tt.World) {
				w.Tenant.Spec.TTL, w.Tenant.Status.AcceptedSpec = nil, &runtime.RawExtension{Raw: []byte(`{"ttl": "1h"}`)}
				w.Put(&v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1alpha1.TenantPolicySpec{MaxTTL: &metav1.Duration{Duration: time.Hour}}})
			},
			Want: tt.Result{RequeueAfter: 54 * time.Minute}, State: time.Hour,
		},
	})
}
