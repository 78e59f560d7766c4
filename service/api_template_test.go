//go:build apiserver

package service

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// accepted waits until the operator has accepted a tenant's present spec, and returns what it runs by.
func accepted(t *testing.T, name client.ObjectKey) (spec *v1alpha1.TenantClusterSpec) {
	t.Helper()
	eventually(t, func() error {
		var tenant v1alpha1.TenantCluster
		must(t, admin.Get(t.Context(), name, &tenant))
		if spec = tenantstate.Accepted(&tenant); spec == nil || tenant.Status.ObservedGeneration != tenant.Generation {
			return fmt.Errorf("not accepted: %+v", tenant.Status.Conditions)
		}
		return nil
	})
	return spec
}

func TestAPIATenantsOwnFieldsBeatItsTemplate(t *testing.T) {
	p := newPlatform(t)
	startOperator(t, false)
	plain := create(t, "TenantCluster", p.namespace, "plain", "templateName: standard")
	eventually(t, func() error {
		return shows(t, &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: "plain"}}, v1alpha1.ConditionReady,
			"False ValidationFailed: spec.templateName: there is no TenantTemplate standard")
	})
	create(t, "TenantTemplate", "", "standard", `nodePools: [{name: a, microVMs: {}}], tenant: {`+version+`controlPlane: {replicas: 3, podLabels: {a: b}},
  endpoint: {type: ClusterIP}, network: {dnsDomain: example.com}, deletionPolicy: Purge, deletionProtection: true}`)
	own := create(t, "TenantCluster", p.namespace, "own", `templateName: standard, controlPlane: {replicas: 1, podLabels: {c: d}},
  endpoint: {type: NodePort}, network: {}, deletionPolicy: Delete, deletionProtection: false`)

	want := &v1alpha1.TenantClusterSpec{TemplateName: "standard", Version: "v1.34.3"}
	want.ControlPlane.PodLabels = map[string]string{"a": "b", "c": "d"}
	want.Default()
	expect(t, want, accepted(t, client.ObjectKeyFromObject(own)))
	want.ControlPlane = v1alpha1.ControlPlane{Replicas: new(int32(3)), PodLabels: map[string]string{"a": "b"}}
	want.Endpoint.Type, want.Network.DNSDomain, want.DeletionPolicy, want.DeletionProtection = "ClusterIP", "example.com", "Purge", true
	expect(t, want, accepted(t, client.ObjectKeyFromObject(plain)))

	must(t, refusal(admin.Delete(t.Context(), plain, client.DryRunAll), "is protected"))
	must(t, admin.Delete(t.Context(), own, client.DryRunAll))
	eventually(t, func() error {
		var pools v1alpha1.NodePoolList
		if must(t, admin.List(t.Context(), &pools, client.InNamespace(p.namespace))); len(pools.Items) != 2 {
			return fmt.Errorf("%d node pools", len(pools.Items))
		}
		return nil
	})
}

func TestAPIATenantEndsWithItsTTL(t *testing.T) {
	p := newPlatform(t)
	startOperator(t, false)
	ending := create(t, "TenantCluster", p.namespace, "ending", version+"ttl: 2s")
	create(t, "TenantCluster", p.namespace, "protected", version+"ttl: 1s, deletionProtection: true")
	eventually(t, func() error { return gone(t, ending) })
	protected := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: "protected"}}
	must(t, shows(t, protected, v1alpha1.ConditionExpiring, "False DeletionProtected"))
	expect(t, protected.CreationTimestamp.Add(time.Second), protected.Status.ExpiresAt.Time)
}
