package datastore

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
)

type state struct {
	// Opened is true if later resources get the store.
	Opened bool
	Held   etcdtest.Tenant
}

func observe(w *tt.World, pass tt.Pass) state {
	return state{Opened: pass.Store != nil, Held: w.Store.Tenants["team/demo"]}
}

func newResource(w *tt.World) *Resource {
	w.Adjust = func(cc *controllercontext.Context) { cc.Store = nil }
	r, err := New(Config{Records: w.Records, Stores: w.Store})
	w.Must(err)
	return r
}

func TestEnsureCreated(t *testing.T) {
	ready := tt.Result{Conditions: tt.Conditions{"DataStoreReady": "True Available"}}
	unavailable := tt.Conditions{"DataStoreReady": "False DataStoreUnavailable"}
	withData := etcdtest.Tenant{ID: tt.ID, User: true, Data: true}
	stopped := func(w *tt.World) {
		w.Running()
		w.Workload = controllercontext.Workload{}
		record := w.Context().Record
		record.Version = tt.Version
		w.Must(w.Records.Save(t.Context(), record))
	}

	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[state]{
		"new tenant": {
			Reason: "A placed tenant gets its user.",
			Given:  (*tt.World).Placed,
			Want:   ready,
			State:  state{Opened: true, Held: etcdtest.Tenant{ID: tt.ID, User: true}},
			Says:   []string{"DataStore default", "/" + tt.ID + "/1"},
		},
		"serving tenant": {
			Reason: "A tenant that serves costs the store no call, so a store that would fail one goes unnoticed.",
			Given:  func(w *tt.World) { w.Running(); w.Store.Down = true },
			Want:   ready,
			State:  state{Opened: true, Held: withData},
		},
		"lost user": {
			Reason: "A tenant that stopped serving gets its user again, and keeps its data.",
			Given: func(w *tt.World) {
				w.Running()
				w.Set(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonUnavailablePods)
				w.Store.Tenants["team/demo"] = etcdtest.Tenant{ID: tt.ID, Data: true}
			},
			Want:  ready,
			State: state{Opened: true, Held: withData},
		},
		"about to start on a place that the data has left": {
			Reason: "Without the store, no later resource starts a pod.",
			Given: func(w *tt.World) {
				stopped(w)
				w.Store.Snapshots.Values = map[string][]byte{"/" + tt.ID + "/2/key": nil}
			},
			Want:  tt.Result{Conditions: tt.Conditions{"DataStoreReady": "False KeysOutdated"}, Errors: []string{"invalid KeysOutdated"}},
			State: state{Held: withData},
			Says:  []string{"is under /" + tt.ID + "/2"},
		},
		"about to start on an empty prefix": {
			Reason: "A record without data is a loss too.",
			Given:  func(w *tt.World) { stopped(w); w.Store.Tenants["team/demo"] = etcdtest.Tenant{ID: tt.ID} },
			Want:   tt.Result{Conditions: tt.Conditions{"DataStoreReady": "False DataLost"}, Errors: []string{"invalid DataLost"}},
			State:  state{Held: etcdtest.Tenant{ID: tt.ID}},
		},
		"store starting": {
			Reason: "A store that has yet to report is a wait, not a fault.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Put(&v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: tt.StoreName}})
			},
			Want:  tt.Result{Conditions: tt.Conditions{"DataStoreReady": "False Provisioning"}, Errors: []string{"waiting Provisioning"}},
			State: state{Opened: true},
		},
		"store not ready": {
			Reason: "The tenant repeats the store's own reason, and later resources still get the store's credentials.",
			Given:  func(w *tt.World) { w.Running(); w.Put(tt.DataStore(tt.StoreName, metav1.ConditionFalse)) },
			Want:   tt.Result{Conditions: unavailable, Errors: []string{"waiting DataStoreUnavailable"}},
			State:  state{Opened: true, Held: withData},
			Says:   []string{"DataStore default", "VolumePending"},
		},
		"store fails a call": {
			Reason: "A failure that the store's status does not show yet is retried.",
			Given:  func(w *tt.World) { w.Placed(); w.Store.Down = true },
			Want:   tt.Result{Conditions: unavailable, Errors: []string{"transient DataStoreUnavailable"}},
			State:  state{Opened: true},
		},
		"store gone": {
			Reason: "The tenant waits for its store, and is not moved to another.",
			Given:  func(w *tt.World) { w.Running(); w.Remove(tt.DataStore(tt.StoreName, metav1.ConditionTrue)) },
			Want:   tt.Result{Conditions: unavailable, Errors: []string{"waiting DataStoreUnavailable"}},
			State:  state{Held: withData},
			Says:   []string{"DataStore default", "apply it again"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"running tenant": {
			Reason: "The user and data stay while pods may still run.",
			Given:  func(w *tt.World) { w.Running(); w.Terminating() },
			State:  state{Held: etcdtest.Tenant{ID: tt.ID, User: true, Data: true}},
		},
		"never started": {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}
