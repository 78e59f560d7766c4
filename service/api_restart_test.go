//go:build apiserver

package service

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// crashUntil gives each write an operator of its own, until done holds and an operator finds nothing to write.
func crashUntil(t *testing.T, done func() error) (writes []string) {
	t.Helper()
	for range 60 {
		operator := startOperator(t, true)
		eventually(t, func() error {
			if len(operator.written()) > 0 {
				return nil
			}
			return done()
		})
		select {
		case <-operator.ended:
		case <-time.After(2 * quiet):
		}
		operator.stop(t)
		if len(operator.written()) == 0 {
			return writes
		}
		writes = append(writes, operator.written()...)
	}
	t.Fatalf("the operator does not converge:\n%s", strings.Join(writes, "\n"))
	return nil
}

func TestAPIOperatorMayStopBetweenAnyTwoWrites(t *testing.T) {
	p := newPlatform(t)
	tenant := p.addTenant(t, "blue")
	writes := crashUntil(t, func() error { return awaitsPods(t, tenant) })
	t.Logf("creation took %d operators", len(writes))

	var changes []string
	for _, write := range writes {
		if method, _, _ := strings.Cut(write, " "); strings.Contains(write, "/v1/namespaces/"+p.namespace+"/") && method != "PUT" {
			changes = append(changes, method+" "+path.Base(write))
		}
	}
	slices.Sort(changes)
	expect(t, []string{"POST deployments", "POST networkpolicies", "POST poddisruptionbudgets", "POST secrets", "POST secrets", "POST services"}, changes)
	name, keys := "blue-"+tenant.Status.ID, tenantrecord.Records{}.Secret(client.ObjectKeyFromObject(tenant)).Name
	expect(t, []string{
		"Deployment " + name, "NetworkPolicy " + name, "PodDisruptionBudget " + name,
		"Secret " + name + "-kubeconfig", "Secret " + name + "-pki", "Secret " + keys, "Service " + name, "Service store-" + tenant.Status.ID,
	}, p.made(t))
	expect(t, granted(p.namespace+"/blue", tenant.Status.ID), p.contents(t))
	expect(t, 1, len(tenant.Status.History))
	must(t, shows(t, p.store, v1alpha1.ConditionReady, "True"))
	expect(t, 1, p.store.Status.Tenants)

	p.put(t, tenant.Status.DataStore.Prefix+"/key")
	purge := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"deletionPolicy": "Purge"}}`))
	must(t, errors.Join(admin.Patch(t.Context(), tenant, purge), admin.Delete(t.Context(), tenant)))
	writes = crashUntil(t, func() error {
		if must(t, reload(t, p.store)); p.store.Status.Tenants+p.store.Status.RetainedTenants > 0 {
			return errors.New("the store still counts a tenant")
		}
		return gone(t, tenant)
	})
	t.Logf("deletion took %d operators", len(writes))
	expect(t, nil, p.made(t))
	expect(t, nil, p.contents(t))

	must(t, admin.Delete(t.Context(), p.store))
	crashUntil(t, func() error { return gone(t, p.store) })
}
