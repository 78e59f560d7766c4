package tenant

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

// made is what a minimal tenant consists of, in the order of its making. A new resource adds its objects here.
var made = []string{
	"Secret keyring", "Secret demo-ID-pki", "Service store-ID", "Service demo-ID", "NetworkPolicy demo-ID", "Deployment demo-ID", "Secret demo-ID-kubeconfig",
}

// objects returns those of the writes that have the verb, without it.
func objects(verb string, writes []string) (found []string) {
	for _, write := range writes {
		if object, ok := strings.CutPrefix(write, verb+" "); ok {
			found = append(found, object)
		}
	}
	return found
}

func sorted(list []string) []string { return slices.Sorted(slices.Values(list)) }

func (s *simulation) secret(name metav1.ObjectMeta) map[string][]byte {
	secret := &corev1.Secret{ObjectMeta: name}
	s.Find(secret)
	return secret.Data
}

func (s *simulation) keys() map[string][]byte {
	return s.secret(s.Records.Secret(client.ObjectKeyFromObject(s.Tenant)).ObjectMeta)
}

func TestLifeOfATenant(t *testing.T) {
	for _, endpointType := range []v1alpha1.EndpointType{"NodePort", "ClusterIP", "LoadBalancer"} {
		t.Run(string(endpointType), func(t *testing.T) {
			s := newSimulation(t)
			s.Tenant.Spec.Endpoint.Type = endpointType
			testenv.Equal(t, "objects made", made, objects("create", s.converge()))
			testenv.Equal(t, "pods started", 1, len(s.pods))

			s.Deleted()
			testenv.Equal(t, "objects removed", sorted(made), sorted(objects("delete", s.converge())))
			testenv.Equal(t, "events", []string{"Normal Provisioned", "Normal Terminating"}, s.events)
			testenv.Equal(t, "tenants in the store", nil, s.Store.Tenants)
			testenv.Equal(t, "the tenant exists", false, s.Find(s.Tenant))
		})
	}
}

func TestFirstNodeStartsTheTunnelAndRestartsNoPod(t *testing.T) {
	tunnel := []string{"Service demo-ID-tunnel", "NetworkPolicy demo-ID-tunnel", "Secret demo-ID-tunnel", "Service demo-ID-egress", "Deployment demo-ID-tunnel"}
	s := newSimulation(t)
	s.converge()
	s.Tenants.Run(tt.Version)
	testenv.Equal(t, "objects made", tunnel, objects("create", s.converge()))
	testenv.Equal(t, "pods started", 1, len(s.pods))

	s.Deleted()
	testenv.Equal(t, "objects removed", sorted(slices.Concat(made, tunnel)), sorted(objects("delete", s.converge())))
	testenv.Equal(t, "sessions", 0, len(s.Tenants.Sessions))
}

func TestConvergedTenantCostsNoWrite(t *testing.T) {
	s := newSimulation(t)
	s.Tenant.Spec = tt.FullSpec()
	s.Put(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "webhook"}},
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "audit"}})
	s.Tenants.Run(tt.Version)
	s.converge()
	testenv.Equal(t, "phase", v1alpha1.TenantReady, s.Tenant.Status.Phase)

	for pass := range 50 {
		s.Now = s.Now.AddDate(0, 0, 1)
		if s.Probes.Pending = pass%10 == 0; s.Probes.Pending {
			s.restart()
		}
		_, err := s.pass()
		s.Must(err)
	}
	testenv.Equal(t, "writes", nil, s.Writes())
}

func TestOperatorStopsBeforeAnyWrite(t *testing.T) {
	for stopAfter := range newSimulation(t).converge() {
		s, writes := newSimulation(t), 0
		// Every write fails from then on, until the operator is started again.
		first := s.runner
		s.Refuse = func(string) error {
			if writes++; writes > stopAfter && s.runner == first {
				return errors.New("the simulated operator has stopped")
			}
			return nil
		}
		testenv.Equal(t, "objects made", made, objects("create", s.converge()))
		testenv.Equal(t, "pods started", 1, len(s.pods))
		testenv.Equal(t, "events", []string{"Normal Provisioned"}, s.events)
		if t.Failed() {
			t.Fatalf("the operator stopped after %d writes", stopAfter)
		}
	}
}

func TestSimilarNamesShareNothing(t *testing.T) {
	s := newSimulation(t)
	s.Tenant = tt.Tenant("a-b", "c")
	s.converge()
	first, firstKeys := s.Tenant, s.keys()

	s.Tenant = tt.Tenant("a", "b-c")
	s.converge()
	if status := s.Tenant.Status; status.Phase != v1alpha1.TenantReady || status.ID == first.Status.ID ||
		status.DataStore.Prefix == first.Status.DataStore.Prefix {
		t.Errorf("the second tenant is %s, with ID %s and prefix %s", status.Phase, status.ID, status.DataStore.Prefix)
	}
	for name, content := range s.keys() {
		if slices.Equal(content, firstKeys[name]) {
			t.Errorf("both tenants have the same %s", name)
		}
	}

	s.Deleted()
	s.converge()
	testenv.Equal(t, "tenants in the store", []string{"a-b/c"}, slices.Collect(maps.Keys(s.Store.Tenants)))
	s.Tenant = first
	testenv.Equal(t, "writes for the first tenant", nil, s.converge())
	testenv.Equal(t, "its keys", firstKeys, s.keys())
}

func TestRetainedTenantIsTakenUpAgain(t *testing.T) {
	s := newSimulation(t)
	s.Tenant.Spec.DeletionPolicy = v1alpha1.DeletionPolicyRetain
	s.converge()
	keys, address := s.keys(), s.Tenant.Status.Endpoint
	s.Deleted()
	s.converge()

	s.Tenant = tt.Tenant("team", "demo")
	s.Tenant.UID = "another"
	s.converge()
	testenv.Equal(t, "phase", v1alpha1.TenantReady, s.Tenant.Status.Phase)
	testenv.Equal(t, "ID", tt.ID, s.Tenant.Status.ID)
	testenv.Equal(t, "keys", keys, s.keys())
	testenv.Equal(t, "address", address, s.Tenant.Status.Endpoint)
}

func TestNewHostRestartsThePodsOnce(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.Tenant.Spec.Endpoint.Host = "2001:db8::1"
	s.Tenant.Generation++
	s.converge()

	testenv.Says(t, string(s.secret(key.KubeconfigSecret(s.Tenant))["value"]), "server: https://[2001:db8::1]:30443")
	testenv.Equal(t, "previous hosts", []string{tt.Host}, s.Tenant.Status.Endpoint.PreviousHosts)
	testenv.Equal(t, "pods started", 2, len(s.pods))
	testenv.Equal(t, "events", []string{"Normal Provisioned"}, s.events)
}

func TestBadEditChangesOnlyTheStatus(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.Tenant.Spec.ControlPlane.APIServer.ExtraArgs = []v1alpha1.Arg{{Name: "etcd-prefix", Value: "/"}}
	s.Tenant.Generation++
	testenv.Equal(t, "writes", []string{tt.StatusWrite}, s.converge())
	testenv.Equal(t, "events", []string{"Normal Provisioned", "Warning ValidationFailed"}, s.events)

	s.Remove(s.Deployment())
	testenv.Equal(t, "objects put back meanwhile", []string{"Deployment demo-ID"}, objects("create", s.converge()))
	testenv.Equal(t, "pods started", 1, len(s.pods))
}
