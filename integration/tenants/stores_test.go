//go:build e2e

package tenants_test

import (
	"errors"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestThreeMemberStore(t *testing.T) {
	namespace := e2e.Namespace(t, "trio")
	store := &v1alpha1.DataStore{ObjectMeta: e2e.Named("", "trio")}
	store.Spec.Etcd.Managed = &v1alpha1.ManagedEtcd{}
	e2e.Must(t, e2e.Management.Create(t.Context(), store))
	kept, erased := e2e.Create(t, namespace, "kept", onStore(store.Name)), e2e.Create(t, namespace, "erased", onStore(store.Name))
	config := kept.AwaitReady(t).Config(t)
	erased.AwaitReady(t)
	e2e.Must(t, e2e.Write(t, config, "data", "whole"))

	store = e2e.AwaitStore(t, store.Name, "Reconciling=False/Reconciled")
	labels := e2e.Members(store)
	members := e2e.Pods(t, e2e.System, labels)
	e2e.Must(t, e2e.Same(3, len(members)))
	e2e.Must(t, e2e.Refused(e2e.Management.Delete(t.Context(), store), "in use", "tenants: 2"))

	t.Log("one member is lost, and returns with its volume")
	e2e.Must(t, e2e.Management.Delete(t.Context(), &members[0]))
	e2e.AwaitStore(t, store.Name, "Degraded=True/UnavailablePods", "1 of 3")
	e2e.Eventually(t, "a write", func() error { return e2e.Write(t, config, "during-"+rand.String(8), "loss") })
	e2e.AwaitStore(t, store.Name, "Degraded=False/Functional")

	t.Log("the whole store stops, and both tenants are deleted")
	signal := func(signal syscall.Signal) {
		for _, member := range members {
			e2e.Must(t, e2e.Sandbox.Management().Signal(t.Context(), e2e.System, member.Name, "etcd", signal))
		}
	}
	signal(syscall.SIGSTOP)
	kept.AwaitPhase(t, v1alpha1.TenantDegraded, "Ready=False/DataStoreUnavailable", "DataStore trio")
	for _, tenant := range []*e2e.Tenant{kept, erased} {
		tenant.Edit(t, `{"deletionPolicy": "Purge"}`)
		e2e.Must(t, e2e.Management.Delete(t.Context(), tenant.TenantCluster))
	}
	for _, tenant := range []*e2e.Tenant{kept, erased} {
		tenant.AwaitPhase(t, v1alpha1.TenantTerminating, "Ready=False/Terminating", "DataStore trio", "spec.deletionPolicy to Retain")
	}
	kept.Edit(t, `{"deletionPolicy": "Retain"}`)
	e2e.AwaitGone(t, kept.DeepCopy())
	e2e.Get(t, erased.DeepCopy())

	t.Log("the store is back")
	signal(syscall.SIGCONT)
	awaitNothingLeft(t, erased)
	e2e.Eventually(t, "the count", func() error {
		return e2e.Same([]int32{0, 1}, usage(e2e.Get(t, &v1alpha1.DataStore{ObjectMeta: e2e.Named("", "trio")})))
	})
	e2e.Must(t, e2e.Refused(e2e.Management.Delete(t.Context(), store), "retained: 1"))

	t.Log("the same name takes up the retained data and keys")
	again := e2e.Create(t, namespace, "kept").AwaitReady(t)
	e2e.Must(t, e2e.Same(kept.Status.ID, again.Status.ID))
	e2e.Must(t, e2e.Holds(t, config, "data", "whole"))

	again.Delete(t)
	e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(t.Context(), store) })
	e2e.AwaitGone(t, store)
	e2e.Eventually(t, "the store's objects to go", func() error {
		return e2e.Same("", e2e.Kubectl(t, "get", "all,secrets,pvc,pdb", "-A", "-o", "name", "-l", v1alpha1.DataStoreIDLabel+"="+store.Status.ID))
	})
}

func usage(store *v1alpha1.DataStore) []int32 {
	return []int32{store.Status.Tenants, store.Status.RetainedTenants}
}

func TestExternalStore(t *testing.T) {
	const endpoint = "https://" + e2e.TestAddress + ":23790"
	credentials := e2e.StartEtcd(t, endpoint)
	secret := &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, "outside"), Data: credentials}
	store := &v1alpha1.DataStore{ObjectMeta: e2e.Named("", "outside")}
	store.Spec.Etcd.External = &v1alpha1.ExternalEtcd{Endpoints: []string{endpoint}, CredentialsSecretName: secret.Name}
	e2e.Must(t, errors.Join(e2e.Management.Create(t.Context(), secret), e2e.Management.Create(t.Context(), store)))
	e2e.AwaitStore(t, store.Name, "Ready=False/UnsuitableStore", "auth is off")

	root := e2e.EnableAuth(t, endpoint, credentials)

	tenant := e2e.Create(t, e2e.Namespace(t, "external"), "blue", onStore(store.Name), func(s *spec) { s.Endpoint.Type = v1alpha1.EndpointClusterIP })
	e2e.Must(t, e2e.Write(t, tenant.AwaitReady(t).Config(t), "data", "outside"))
	e2e.Must(t, e2e.Same(e2e.Traces{Data: true, Record: true, User: true}, root.Traces(t, tenant.Status.ID)))
	tenant.Delete(t)
	e2e.Must(t, e2e.Same(e2e.Traces{}, root.Traces(t, tenant.Status.ID)))

	e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(t.Context(), store) })
	e2e.AwaitGone(t, store)
	e2e.Get(t, secret)
}
