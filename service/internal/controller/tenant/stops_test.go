package tenant

import (
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

// standing is the phase, and the reasons of Ready and Stalled.
func (s *simulation) standing() string {
	conditions := s.Tenant.Status.Conditions
	return string(s.Tenant.Status.Phase) + " " + meta.FindStatusCondition(conditions, "Ready").
		Reason + " " + meta.FindStatusCondition(conditions, "Stalled").Reason
}

func (s *simulation) editKeyring(edit func(*tenantrecord.Record)) {
	record, err := s.Records.Get(s.t.Context(), client.ObjectKeyFromObject(s.Tenant))
	s.Must(err)
	edit(record)
	s.Must(s.Records.Save(s.t.Context(), record))
}

func TestHibernation(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	address, files := s.Tenant.Status.Endpoint, s.secret(key.PodSecret(s.Tenant))

	s.Tenant.Spec.Hibernated = true
	testenv.Equal(t, "objects removed", nil, objects("delete", s.converge()))
	testenv.Equal(t, "stopped", []any{"Hibernated Hibernated NotStalled", int32(0), 0}, []any{s.standing(), s.Tenant.Status.Replicas, len(s.Tenants.Sessions)})

	s.Now = s.Now.AddDate(2, 0, 0)
	s.Tenant.Spec.Hibernated = false
	testenv.Equal(t, "the order of waking", []string{"Secret keyring", "Secret demo-ID-pki", "Deployment demo-ID", "Secret demo-ID-kubeconfig"},
		objects("update", s.converge()))
	testenv.Equal(t, "awake", "Ready Provisioned NotStalled", s.standing())
	testenv.Equal(t, "the address", address, s.Tenant.Status.Endpoint)
	testenv.Equal(t, "the CA", files["ca.crt"], s.secret(key.PodSecret(s.Tenant))["ca.crt"])
	testenv.Equal(t, "events", []string{"Normal Provisioned", "Normal Hibernated", "Normal Provisioned"}, s.events)
	testenv.Equal(t, "pods started", 2, len(s.pods))

	s.Tenant.Spec.Hibernated = true
	s.converge()
	s.Deleted()
	testenv.Equal(t, "objects removed from a hibernated tenant", sorted(made), sorted(objects("delete", s.converge())))
}

func TestWakeThatOvertakesTheStop(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.Tenant.Spec.Hibernated, s.lagging = true, true
	s.converge()
	s.Tenant.Spec.Hibernated = false
	s.converge()
	testenv.Equal(t, "while the old pod lingers", "Hibernated Waking NotStalled", s.standing())

	s.lagging = false
	s.converge()
	testenv.Equal(t, "awake", "Ready Provisioned NotStalled", s.standing())
	testenv.Equal(t, "events", []string{"Normal Provisioned", "Normal Hibernated", "Normal Provisioned"}, s.events)
	testenv.Equal(t, "pods started", 2, len(s.pods))
}

func TestWakeThatMakesTheStopsLastStatusConflict(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.Tenant.Spec.Hibernated, s.lagging = true, true
	s.Put(s.Tenant)
	_, err := s.pass()
	s.Must(err)
	accepted := s.Tenant.Status.DeepCopy()
	s.converge()

	s.Tenant.Spec.Hibernated, s.Tenant.Status = false, *accepted
	s.converge()
	testenv.Equal(t, "while the old pod lingers", "Hibernated Waking NotStalled", s.standing())
	s.lagging = false
	s.converge()
	testenv.Equal(t, "awake", []any{"Ready Provisioned NotStalled", 2}, []any{s.standing(), len(s.pods)})
}

func TestWakingThatHangsIsDegraded(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.Tenant.Spec.Hibernated = true
	s.converge()
	s.Tenant.Spec.Hibernated, s.Probes.Result.Service = false, "simulated failure"
	s.converge()
	testenv.Equal(t, "at first", "Hibernated Waking NotStalled", s.standing())
	s.Now = s.Now.Add(5 * time.Minute)
	s.converge()
	testenv.Equal(t, "later", "Degraded", string(s.Tenant.Status.Phase))
}

func TestTenantMadeHibernatedIsNotOverdue(t *testing.T) {
	s := newSimulation(t)
	s.Tenant.Spec.Hibernated = true
	s.converge()
	s.Now = s.Now.Add(24 * time.Hour)
	s.converge()
	testenv.Equal(t, "stopped", []any{"Hibernated Hibernated NotStalled", 0}, []any{s.standing(), len(s.pods)})
	s.Tenant.Spec.Hibernated, s.crashing = false, true
	s.converge()
	testenv.Equal(t, "starting", "Provisioning Provisioning NotStalled", s.standing())
}

func TestHoldStopsThePodsEvenWithoutAStore(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	store := tt.DataStore(tt.StoreName, "True")
	s.Remove(store)
	s.editKeyring(func(record *tenantrecord.Record) { record.Hold = &restorehold.Hold{Name: "undo"} })
	s.converge()
	testenv.Equal(t, "held", []any{"Restoring Restoring NotStalled", int32(0)}, []any{s.standing(), s.Tenant.Status.Replicas})

	s.Put(store)
	s.Store.Snapshots.Values = map[string][]byte{"/" + tt.ID + "/2/key": nil}
	s.editKeyring(func(record *tenantrecord.Record) { record.Hold, record.Prefix = nil, "/"+tt.ID+"/2" })
	s.converge()
	testenv.Equal(t, "released", []string{"Ready Provisioned NotStalled", "/" + tt.ID + "/2"}, []string{s.standing(), s.Tenant.Status.DataStore.Prefix})
}

func TestLostDataIsNotStartedEmpty(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	clear(s.Store.Tenants)
	s.Probes.Result.Service = "simulated failure"
	s.converge()
	testenv.Equal(t, "standing", "Degraded DataLost DataLost", s.standing())
	testenv.Equal(t, "users in the store", nil, s.Store.Tenants)
}

// The pass that stops the pods may lose its status write to the wake.
func TestWakeAfterAStopThatWasNotRecorded(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.Tenant.Spec.Hibernated = true
	s.Put(s.Tenant)
	_, err := s.pass()
	s.Must(errors.Join(err, s.Objects.Stop(t.Context(), key.Owner(s.Tenant), key.Object(s.Tenant))))
	s.runPods()
	s.Tenant.Spec.Hibernated = false
	s.converge()
	testenv.Equal(t, "events", []string{"Normal Provisioned", "Normal Hibernated", "Normal Provisioned"}, s.events)
}
