package acceptspec

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

func TestEnsureCreatedReadsTheAuditPolicy(t *testing.T) {
	type files = map[string]string
	observe := func(_ *tt.World, pass tt.Pass) string { return pass.Spec.Audit.Policy }
	configMap := func(data files) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "audit"}, Data: data}
	}
	holding := func(data files) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Tenant.Spec.Audit.PolicyConfigMapName = "audit"
			w.Put(configMap(data))
		}
	}
	good := holding(files{"any": tt.AuditPolicy})
	accepted := tt.Result{Writes: tt.Stored.Writes, Stopped: true}
	refused := tt.Result{Errors: []string{"invalid ValidationFailed"}}

	tt.Run(t, ensureCreated, observe, tt.Cases[string]{
		"only key": {Reason: "Its name does not matter.", Given: good, Want: accepted, State: tt.AuditPolicy},
		"several keys": {
			Reason: "policy.yaml is taken.", Given: holding(files{"a": "x", "policy.yaml": tt.AuditPolicy, "z": "x"}), Want: accepted, State: tt.AuditPolicy,
		},
		"no such key": {
			Reason: "Berth does not guess.", Given: holding(files{"a": tt.AuditPolicy, "b": tt.AuditPolicy}), Want: refused, Says: []string{"under the key policy.yaml"},
		},
		"edited": {
			Reason: "The new policy is taken with no edit of the spec.",
			Given:  good,
			Then:   func(w *tt.World) { w.Put(configMap(files{"any": tt.AuditPolicy + "- level: None\n"})) },
			Want:   accepted,
			State:  tt.AuditPolicy + "- level: None\n",
		},
		"gone bad": {
			Reason: "Auditing goes on by the last good policy.",
			Given:  good,
			Then:   func(w *tt.World) { w.Put(configMap(files{"any": "kind: Policy"})) },
			Want:   refused,
			State:  tt.AuditPolicy,
			Says:   []string{"spec.audit: "},
		},
		"deleted": {
			Reason: "Auditing goes on by the last good policy.",
			Given:  good,
			Then:   func(w *tt.World) { w.Remove(configMap(nil)) },
			Want:   refused,
			State:  tt.AuditPolicy,
			Says:   []string{"spec.audit.policyConfigMapName: ConfigMap team/audit does not exist"},
		},
	})
}
