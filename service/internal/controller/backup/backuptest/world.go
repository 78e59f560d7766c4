// Package backuptest has the objects for tests of the TenantBackup controller, and a simulated store and bucket.
package backuptest

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/backupstore/bucket/buckettest"
	"berth.dev/berth/service/internal/controller/backup/source"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

// The facts of a [World].
const (
	BerthNamespace = "berth-system"
	ID             = "abcdefghijkl"
	Prefix         = "/" + ID + "/1"
	Version        = "v1.34.3"
	Revision       = 42
	// Location is where its backup goes.
	Location = "berth/team/demo/" + ID + "/20260101T120000Z-nightly-01234567.berth"
)

// Now is the time in a [World].
var Now = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

// World has the tenant team/demo, with data and a destination, and a new TenantBackup of it.
type World struct {
	*testenv.Cluster
	// Backup is what the next call starts from.
	Backup  *v1alpha1.TenantBackup
	Sources source.Sources
	Store   *etcdtest.Store
	Buckets *buckettest.Buckets
}

// Destination returns one whose bucket has a name.
func Destination(bucket string) *v1alpha1.Destination {
	return &v1alpha1.Destination{S3: v1alpha1.S3{Bucket: bucket, Prefix: "/berth/", CredentialsSecretName: "s3"}, EncryptionSecretName: "backup-key"}
}

// Key returns the tenant's encryption key of a number. At first its keyring has only number 1.
func Key(number int) secretbox.Key {
	return secretbox.Key{Number: number, Secret: [32]byte{byte(number)}}
}

// NewWorld returns a world in which the backup can be taken.
func NewWorld(t testing.TB) *World {
	w := &World{Cluster: testenv.NewCluster(t), Buckets: &buckettest.Buckets{}, Store: &etcdtest.Store{
		Tenants: map[string]etcdtest.Tenant{"team/demo": {ID: ID, Data: true}},
		Snapshots: etcdtest.Snapshots{
			Mark: etcd.Mark{Store: "simulated", Revision: Revision},
			Values: map[string][]byte{
				Prefix + "/events/one": []byte("brief"), Prefix + "/secrets/one": Key(1).Seal([]byte("private")),
				Prefix + "0/pods/one": []byte("of another generation"), "/neighbour/1/pods/one": []byte("of another tenant"),
			},
			TTLs: map[string]int64{Prefix + "/events/one": 60},
		},
	}}
	w.Backup = &v1alpha1.TenantBackup{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "nightly", UID: "01234567-89ab", Generation: 1, CreationTimestamp: metav1.NewTime(Now)},
		Spec:       v1alpha1.TenantBackupSpec{ClusterName: "demo", DeletionPolicy: v1alpha1.DeletionPolicyRetain},
	}
	tenant := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "demo"}}
	tenant.Spec.Version, tenant.Spec.Backup.Destination = Version, Destination("backups")
	accepted, err := json.Marshal(tenant.Spec)
	w.Must(err)
	tenant.Status = v1alpha1.TenantClusterStatus{
		ID: ID, Version: Version, AcceptedSpec: &runtime.RawExtension{Raw: accepted}, Endpoint: v1alpha1.EndpointStatus{Host: "api.example.com"},
	}
	store := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	store.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}

	w.Put(tenant, store)
	w.Sources = source.Sources{Objects: w.Objects, Stores: w.Store, Namespace: BerthNamespace}
	key := Key(1)
	w.Must(w.records().Save(t.Context(), &tenantrecord.Record{
		Description: tenantrecord.Description{Namespace: "team", Name: "demo", ID: ID, Data: placement.Data{DataStore: "default", Prefix: Prefix, Version: Version}},
		Keys:        pki.Bundle{key.Entry(): key.Secret[:]},
	}))
	return w
}

var tenantName = types.NamespacedName{Namespace: "team", Name: "demo"}

func (w *World) records() tenantrecord.Records {
	return tenantrecord.Records{Objects: w.Objects, Namespace: BerthNamespace}
}

// EditTenant changes the tenant, status included.
func (w *World) EditTenant(edit func(*v1alpha1.TenantCluster)) {
	tenant := &v1alpha1.TenantCluster{}
	w.Must(w.Direct.Get(w.T.Context(), tenantName, tenant))
	edit(tenant)
	w.Put(tenant)
}

// EditKeyring changes the tenant's keyring.
func (w *World) EditKeyring(edit func(*tenantrecord.Record)) {
	record, err := w.records().Get(w.T.Context(), tenantName)
	w.Must(err)
	edit(record)
	w.Must(w.records().Save(w.T.Context(), record))
}

// LoseKeyring deletes the tenant's keyring.
func (w *World) LoseKeyring() { w.Must(w.records().Delete(w.T.Context(), tenantName)) }

// Hold lets a restore claim the tenant.
func (w *World) Hold() {
	w.EditKeyring(func(k *tenantrecord.Record) { k.Hold = &restorehold.Hold{Name: "undo"} })
}

// Running gives the backup the status that location stores.
func (w *World) Running() {
	w.Backup.Status.TaskStatus = v1alpha1.TaskStatus{
		Phase: v1alpha1.TaskRunning, StartedAt: new(metav1.NewTime(Now)), Location: Location, Destination: Destination("backups"),
	}
}

// File reads the backup at [Location], which must be whole. Its header is nil if there is none.
func (w *World) File() (header *archive.Header, entries []archive.Entry) {
	w.T.Helper()
	if file, found := w.Buckets.Files[Location]; found {
		_, err := archive.Read(bytes.NewReader(file), w.Buckets.Key(),
			func(h archive.Header) error { header = &h; return nil },
			func(e archive.Entry) error { entries = append(entries, e); return nil })
		w.Must(err)
	}
	return header, entries
}
