package acceptspec

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/kube/owned"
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

func TestSidecars(t *testing.T) {
	given := func(images []string, secretLabels map[string]string) func(*tt.World) {
		return func(w *tt.World) {
			w.Tenant.Spec = tt.ExtendedSpec()
			w.Put(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "vault", Labels: secretLabels}})
			if images != nil {
				w.Put(&v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1alpha1.TenantPolicySpec{AllowedSidecarImages: images}})
			}
		}
	}
	refused := func(within string) tt.Result {
		return tt.Result{Errors: []string{"invalid ValidationFailed"}, Stopped: true, Conditions: tt.Conditions{"WithinPolicy": within}}
	}
	tt.Run(t, ensureCreated, func(_ *tt.World, pass tt.Pass) bool { return pass.Spec != nil }, tt.Cases[bool]{
		"allowed": {
			Reason: "A policy lists the image.", Given: given([]string{"example.com/*"}, nil), State: true,
			Want: tt.Result{Writes: tt.Stored.Writes, Stopped: true, Conditions: tt.Conditions{"WithinPolicy": "True Available"}},
		},
		"no policy": {
			Reason: "Editing a tenant is not the right to run pods.", Given: given(nil, nil), Want: refused("False PolicyViolated"),
			Says: []string{"allowedSidecarImages"},
		},
		"a Secret of Berth's": {
			Reason: "It would give the sidecar the CA and the way into the store.",
			Given:  given([]string{"*"}, map[string]string{owned.ManagedByLabel: owned.Manager}),
			Want:   refused("Unknown ValidationFailed"), Says: []string{"sidecars[0].extraVolumes[0]", "no sidecar may read"},
		},
	})
}
