package deletedtenant

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

var demo = types.NamespacedName{Namespace: "team", Name: "demo"}

// world is a simulated management cluster and store, in which team/demo has the ID "id" and data in two generations.
type world struct {
	*reconciler
	t     *testing.T
	store *etcdtest.Store
	clock time.Time
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, clock: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC), store: &etcdtest.Store{}}
	dataStore := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "main"}}
	dataStore.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
	cluster := testenv.NewCluster(t, dataStore, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", UID: "first"}})
	config := Config{Objects: cluster.Objects, Stores: w.store, Namespace: "berth", GracePeriod: time.Hour}
	w.reconciler = newReconciler(config, func() time.Time { return w.clock })
	w.store.Tenants = map[string]etcdtest.Tenant{"team/demo": {ID: "id", User: true, Data: true}}
	w.store.Snapshots.Values = map[string][]byte{"/id/1/key": nil, "/id/2/key": nil}
	return w
}

// record stores a keyring of a generation. An empty cause gives a living tenant's.
func (w *world) record(generation int, cause v1alpha1.KeptCause, edits ...func(*tenantrecord.Record)) {
	record := &tenantrecord.Record{Keys: pki.Bundle{}, Description: tenantrecord.Description{
		Namespace: "team", Name: "demo", ID: "id", NamespaceUID: "first",
		Data: placement.Data{DataStore: "main", Prefix: fmt.Sprint("/id/", generation), Version: "v1.34.3"},
	}}
	if cause != "" {
		record.Kept = &placement.Kept{Cause: cause, Since: metav1.NewTime(w.clock)}
	}
	if cause == v1alpha1.KeptDeleted {
		record.Kept.Until = new(metav1.NewTime(w.clock.Add(time.Hour)))
	}
	for _, edit := range edits {
		edit(record)
	}
	testenv.Must(w.t, w.records.Save(w.t.Context(), record))
}

// restored leaves what a restore does, with a tenant whose Ready has a status.
func (w *world) restored(ready metav1.ConditionStatus) {
	w.record(1, v1alpha1.KeptReplaced)
	w.record(2, "")
	testenv.Must(w.t, w.Objects.Client.Create(w.t.Context(), &v1alpha1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "demo"},
		Status: v1alpha1.TenantClusterStatus{
			DataStore: v1alpha1.Placement{Name: "main", Prefix: "/id/2"}, Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: ready}},
		},
	}))
}

// after runs passes until they settle, both now and some time later.
func (w *world) after(d time.Duration) {
	for _, step := range []time.Duration{0, d} {
		w.clock = w.clock.Add(step)
		for range 10 {
			_, err := w.Reconcile(w.t.Context(), reconcile.Request{NamespacedName: demo})
			testenv.Must(w.t, err)
		}
	}
}

func (w *world) ask(action v1alpha1.DeletedTenantAction) {
	w.after(0)
	entry := &w.entries()[0]
	entry.Spec.Action = action
	testenv.Must(w.t, w.Objects.Client.Update(w.t.Context(), entry))
	w.after(0)
}

func (w *world) entries() []v1alpha1.DeletedTenant {
	var list v1alpha1.DeletedTenantList
	testenv.Must(w.t, w.Objects.Client.List(w.t.Context(), &list))
	return list.Items
}

// outcome is what is left. Entries have their conditions' reasons, and Records are the store's names.
type outcome struct {
	Entries, Records []string
	Secrets          int
	Tenant           bool
}

func (w *world) outcome() outcome {
	var secrets corev1.SecretList
	testenv.Must(w.t, w.Objects.Client.List(w.t.Context(), &secrets, client.InNamespace("berth")))
	got := outcome{
		Records: slices.Sorted(maps.Keys(w.store.Tenants)), Secrets: len(secrets.Items),
		Tenant: w.Objects.Client.Get(w.t.Context(), demo, &v1alpha1.TenantCluster{}) == nil,
	}
	for _, entry := range w.entries() {
		line := client.ObjectKeyFromObject(&entry).String()
		for _, condition := range entry.Status.Conditions {
			line += " " + condition.Reason
		}
		got.Entries = append(got.Entries, line+string(entry.Spec.Action))
	}
	return got
}

func TestReconcile(t *testing.T) {
	named, aside := []string{"team/demo"}, []string{"team/demo@id"}
	for name, tc := range map[string]struct {
		run     func(*world)
		want    outcome
		dropped bool
	}{
		"a deleted tenant gives up its name, and stays to its last second": {
			run:  func(w *world) { w.record(2, v1alpha1.KeptDeleted); w.after(time.Hour - time.Second) },
			want: outcome{Entries: []string{"team/demo-id Kept"}, Records: aside, Secrets: 1},
		},
		"when its time is up, what its restores replaced goes with it": {
			run: func(w *world) {
				w.record(1, v1alpha1.KeptReplaced)
				w.record(2, v1alpha1.KeptDeleted)
				w.after(time.Hour)
			},
			dropped: true,
		},
		"the keys outlast data whose store is down": {
			run:  func(w *world) { w.record(2, v1alpha1.KeptDeleted); w.store.Down = true; w.after(time.Hour) },
			want: outcome{Entries: []string{"team/demo-id Erasing"}, Records: named, Secrets: 1},
		},
		"what 0.2.0 retained is listed, and has no end": {
			run:  func(w *world) { w.record(2, ""); w.after(1000 * time.Hour) },
			want: outcome{Entries: []string{"team/demo-id Kept"}, Records: named, Secrets: 1},
		},
		"what an earlier namespace left is listed for the admin": {
			run: func(w *world) {
				w.record(2, v1alpha1.KeptRetained, func(k *tenantrecord.Record) { k.NamespaceUID = "earlier" })
				w.after(0)
			},
			want: outcome{Entries: []string{"berth/demo-id Kept"}, Records: named, Secrets: 1},
		},
		"undelete": {
			run: func(w *world) {
				w.record(2, v1alpha1.KeptDeleted)
				w.ask(v1alpha1.ActionUndelete)
				w.after(2 * time.Hour)
			},
			want: outcome{Records: named, Secrets: 1, Tenant: true},
		},
		"an undeletion that is refused does not happen later": {
			run: func(w *world) {
				w.record(2, v1alpha1.KeptDeleted)
				w.after(0)
				w.store.Down = true
				w.ask(v1alpha1.ActionUndelete)
				w.store.Down = false
				w.after(time.Minute)
			},
			want: outcome{Entries: []string{"team/demo-id Kept DataStoreUnavailable"}, Records: aside, Secrets: 1},
		},
		"replaced data stays until the restored tenant serves": {
			run:  func(w *world) { w.restored(metav1.ConditionFalse); w.after(1000 * time.Hour) },
			want: outcome{Entries: []string{"team/demo-id-1 Kept"}, Records: named, Secrets: 2, Tenant: true},
		},
		"and then for the grace period": {
			run:     func(w *world) { w.restored(metav1.ConditionTrue); w.after(time.Hour) },
			want:    outcome{Records: named, Secrets: 1, Tenant: true},
			dropped: true,
		},
		"a leftover copy of a living tenant's keyring erases no data": {
			run: func(w *world) {
				w.restored(metav1.ConditionFalse)
				w.record(2, v1alpha1.KeptDeleted)
				w.after(time.Hour)
			},
			want: outcome{Entries: []string{"team/demo-id-1 Kept"}, Records: named, Secrets: 2, Tenant: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			tc.run(w)
			if diff := cmp.Diff(tc.want, w.outcome(), cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
			if _, there := w.store.Snapshots.Values["/id/1/key"]; there == tc.dropped {
				t.Errorf("the first generation is there: %t", there)
			}
		})
	}
}
