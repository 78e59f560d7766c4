// Package restoretest has the objects for tests of the TenantRestore controller, and simulated stores and a bucket.
package restoretest

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/bucket/buckettest"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

// The names in a new world.
const (
	Namespace      = "team"
	BerthNamespace = "berth"
	Location       = "team/blue/good"
)

var (
	// Now is when a world begins.
	Now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	// Blue is the tenant that was backed up.
	Blue = types.NamespacedName{Namespace: Namespace, Name: "blue"}
	// Green is its neighbour.
	Green = types.NamespacedName{Namespace: Namespace, Name: "green"}
	// Home is where Blue's data is.
	Home = v1alpha1.Placement{Name: "home", Prefix: "/b/1"}
	// Beside is where a restore would put it.
	Beside = v1alpha1.Placement{Name: "home", Prefix: "/b/2"}
	// Away is where a restore to another store would put it.
	Away = v1alpha1.Placement{Name: "other", Prefix: "/b/2"}
)

// World has the tenants Blue and Green in the store "home", a newer and empty store "other",
// the TenantBackup "good" of Blue from an hour ago, and a restore of it that has just been applied.
type World struct {
	*testenv.Cluster
	// Restore is what the next call of a resource starts from.
	Restore *v1alpha1.TenantRestore
	// Backup is what the bucket holds at Location.
	Backup controllercontext.Backup
	Now    time.Time

	Records  tenantrecord.Records
	Pool     Pool
	Stores   stores.Stores
	Bucket   *buckettest.Buckets
	Readings *jobstest.Inline[controllercontext.Backup]
	Copies   *jobstest.Inline[struct{}]

	// Adjust, if set, changes the context before a resource gets it.
	Adjust func(*controllercontext.Context)
}

// NewWorld returns a world in which the restore can begin.
func NewWorld(t testing.TB) *World {
	t.Helper()
	w := &World{
		Cluster: testenv.NewCluster(t), Now: Now, Pool: Pool{}, Readings: &jobstest.Inline[controllercontext.Backup]{}, Copies: &jobstest.Inline[struct{}]{},
	}
	w.Records = tenantrecord.Records{Objects: w.Objects, Namespace: BerthNamespace}
	w.Stores = stores.Stores{Objects: w.Objects, Pool: w.Pool}

	w.AddStore("home", 5_000_100)
	w.AddStore("other", 90_000_000)
	w.addTenant(Blue, "b")
	w.addTenant(Green, "g")
	good := goodBackup()
	w.Backup, w.Bucket = good.Backup, &buckettest.Buckets{Files: map[string][]byte{Location: good.file}}
	w.Backup.Header = Header()
	backup := &v1alpha1.TenantBackup{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: "good"}}
	backup.Status.TaskStatus = v1alpha1.TaskStatus{Phase: v1alpha1.TaskComplete, Location: Location, Destination: Destination(), Checksum: good.Checksum}
	w.Put(backup)
	w.Restore = NewRestore("undo")
	return w
}

// NewRestore returns a restore of Blue from the backup "good".
func NewRestore(name string) *v1alpha1.TenantRestore {
	return &v1alpha1.TenantRestore{
		ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: name, UID: types.UID("uid-" + name), CreationTimestamp: metav1.NewTime(Now)},
		Spec:       v1alpha1.TenantRestoreSpec{ClusterName: Blue.Name, BackupName: "good"},
	}
}

func (w *World) addTenant(name types.NamespacedName, id string) {
	place := v1alpha1.Placement{Name: "home", Prefix: key.Prefix(id, 1)}
	tenant := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}
	tenant.Spec.Version, tenant.Spec.DataStore.Name = "v1.35.0", place.Name
	tenant.Status.ID, tenant.Status.DataStore = id, place
	SetCondition(&tenant.Status.Conditions, v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonProvisioned)
	w.Put(tenant)
	// The tenant has been upgraded, and its encryption key rotated, since the backup.
	w.Must(w.Records.Save(w.T.Context(), &tenantrecord.Record{Keys: keysWith(2), Description: tenantrecord.Description{
		Namespace: name.Namespace, Name: name.Name, ID: id,
		Data: placement.Data{DataStore: place.Name, Prefix: place.Prefix, Version: "v1.35.0"},
	}}))
	w.Fill(name, place, "now")
}

// Fill gives a tenant one key in a store.
func (w *World) Fill(tenant types.NamespacedName, place v1alpha1.Placement, value string) {
	id, _ := key.Split(place.Prefix)
	w.Must(w.Pool[place.Name].Claim(w.T.Context(), tenant, id))
	w.Must(w.Pool[place.Name].Stage(w.T.Context(), id, place.Prefix, func(put etcd.Put) error { return put([]byte("/a"), []byte(value), 0) }))
}

// Edit changes the stored object of a namespace and name.
func Edit[T any, P interface {
	*T
	client.Object
}](w *World, namespace, name string, edit func(P)) {
	w.T.Helper()
	object := P(new(T))
	w.Must(w.Objects.Live.Get(w.T.Context(), types.NamespacedName{Namespace: namespace, Name: name}, object))
	edit(object)
	w.Put(object)
}

// SetCondition sets a condition whose message is its reason.
func SetCondition(conditions *[]metav1.Condition, conditionType string, status metav1.ConditionStatus, reason string) {
	meta.SetStatusCondition(conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: reason})
}
