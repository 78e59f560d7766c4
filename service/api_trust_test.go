//go:build apiserver

package service

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// startWithData runs an operator until a new tenant awaits its pods, and gives that tenant simulated data.
func (p platform) startWithData(t *testing.T) (*process, *v1alpha1.TenantCluster) {
	t.Helper()
	tenant, operator := p.addTenant(t, "blue"), startOperator(t, false)
	eventually(t, func() error { return awaitsPods(t, tenant) })
	p.put(t, tenant.Status.DataStore.Prefix+"/key")
	operator.settle(t)
	return operator, tenant
}

func keysOf(tenant *v1alpha1.TenantCluster) *corev1.Secret {
	return tenantrecord.Records{Namespace: home}.Secret(client.ObjectKeyFromObject(tenant))
}

func TestAPIForgedIDReachesNothingOfAnotherTenant(t *testing.T) {
	p := newPlatform(t)
	operator, victim := p.startWithData(t)
	objects, contents := p.made(t), p.contents(t)
	operator.stop(t)

	elsewhere := p
	elsewhere.namespace = newNamespace(t)
	adopter, eraser := elsewhere.addTenant(t, "blue"), elsewhere.addTenant(t, "eraser")
	for _, forger := range []*v1alpha1.TenantCluster{adopter, eraser} {
		must(t, admin.Patch(t.Context(), forger, merge(fmt.Sprintf(`{"metadata":{"finalizers":[%q]}}`, key.Finalizer))))
		forger.Status.ID, forger.Status.DataStore = victim.Status.ID, victim.Status.DataStore
		must(t, admin.Status().Update(t.Context(), forger))
	}
	must(t, admin.Delete(t.Context(), eraser))

	startOperator(t, false)
	eventually(t, func() error { return gone(t, eraser) })
	eventually(t, func() error { return awaitsPods(t, adopter) })
	expect(t, []string{key.NewID(adopter), key.FirstPrefix(key.NewID(adopter))}, []string{adopter.Status.ID, adopter.Status.DataStore.Prefix})

	must(t, admin.Delete(t.Context(), adopter))
	eventually(t, func() error { return gone(t, adopter) })
	expect(t, objects, p.made(t))
	expect(t, contents, p.contents(t))
}

func TestAPIForeignObjectIsNotAdopted(t *testing.T) {
	p := newPlatform(t)
	tenant := p.addTenant(t, "blue")
	foreign := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: "blue-" + key.NewID(tenant)},
		Spec:       corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}},
	}
	must(t, admin.Create(t.Context(), foreign))
	untouched := foreign.ResourceVersion

	startOperator(t, false)
	eventually(t, func() error {
		return shows(t, tenant, v1alpha1.ConditionStalled, "True NameTaken: Service "+p.namespace+"/"+foreign.Name)
	})
	must(t, admin.Delete(t.Context(), tenant))
	eventually(t, func() error { return gone(t, tenant) })
	must(t, reload(t, foreign))
	expect(t, untouched, foreign.ResourceVersion)
}

func TestAPILostKeysAreNotReplaced(t *testing.T) {
	p := newPlatform(t)
	operator, tenant := p.startWithData(t)
	keys, before := keysOf(tenant), len(operator.written())
	must(t, reload(t, keys))
	must(t, admin.Delete(t.Context(), keys))
	eventually(t, func() error {
		return shows(t, tenant, v1alpha1.ConditionStalled, "True KeysMissing: Secret "+home+"/"+keys.Name)
	})
	expect(t, nil, beyondStatus(operator.settle(t)[before:]))

	keys.ResourceVersion = ""
	must(t, admin.Create(t.Context(), keys))
	eventually(t, func() error { return awaitsPods(t, tenant) })
	expect(t, nil, beyondStatus(operator.settle(t)[before:]))
}

func TestAPIRetainedTenantIsTakenUpAgain(t *testing.T) {
	p := newPlatform(t)
	_, first := p.startWithData(t)
	id, keys, contents := first.Status.ID, keysOf(first), p.contents(t)
	must(t, reload(t, keys))
	authority := slices.Clone(keys.Data["ca.key"])
	must(t, admin.Patch(t.Context(), first, merge(`{"spec":{"deletionPolicy":"Retain"}}`)))
	must(t, admin.Delete(t.Context(), first))
	eventually(t, func() error { return gone(t, first) })
	expect(t, []string{"Secret " + keys.Name}, p.made(t))
	eventually(t, func() error { return refusal(tryDelete(t, p.store), "tenants: 0, retained: 1") })

	second := p.addTenant(t, "blue")
	eventually(t, func() error { return awaitsPods(t, second) })
	expect(t, id, second.Status.ID)
	expect(t, contents, p.contents(t))
	if must(t, reload(t, keys)); len(authority) == 0 || !slices.Equal(authority, keys.Data["ca.key"]) {
		t.Error("the tenant has another CA")
	}
}
