package identity

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/storechoice"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/testenv"
)

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Records: w.Records, Stores: w.Store, Chooser: storechoice.New(w.Records)})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return tt.Storing(newResource(w).EnsureCreated) }

type identity struct{ ID, Store, Prefix string }

func on(store, id string) identity { return identity{id, store, "/" + id + "/1"} }

func silentStore() *v1alpha1.DataStore {
	store := tt.DataStore("silent", metav1.ConditionFalse)
	store.Status.InitialRevision = 1
	return store
}

func halted(class, reason string) tt.Result {
	return tt.Result{Conditions: tt.Conditions{"DataStoreReady": "False " + reason}, Errors: []string{class + " " + reason}, Stopped: true}
}

func TestEnsureCreatedSettlesIdentity(t *testing.T) {
	const earlier = "aaaaaaaaaaaa"
	observe := func(w *tt.World, _ tt.Pass) identity {
		return identity{w.Tenant.Status.ID, w.Tenant.Status.DataStore.Name, w.Tenant.Status.DataStore.Prefix}
	}
	neighbour := func(w *tt.World) {
		other := tt.Tenant("team", "other")
		other.Status.DataStore.Name = tt.StoreName
		w.Put(other)
	}

	tt.Run(t, ensureCreated, observe, tt.Cases[identity]{
		"new tenant": {Reason: "ID and store are stored before anything acts on them.", Want: tt.Stored, State: on("default", tt.ID)},
		"converged":  {Reason: "With no new fact, the pass goes on.", Given: (*tt.World).Running, State: on("default", tt.ID)},
		"two stores": {
			Reason: "The least used one is taken.",
			Given:  func(w *tt.World) { neighbour(w); w.Put(tt.DataStore("spare", metav1.ConditionTrue)) },
			Want:   tt.Stored,
			State:  on("spare", tt.ID),
		},
		"named store": {
			Reason: "The spec's choice wins over an emptier store.",
			Given: func(w *tt.World) {
				neighbour(w)
				w.Put(tt.DataStore("spare", metav1.ConditionTrue))
				w.Tenant.Spec.DataStore.Name = "default"
			},
			Want:  tt.Stored,
			State: on("default", tt.ID),
		},
		"unknown store": {
			Reason: "The message has the field and the fix.",
			Given:  func(w *tt.World) { w.Tenant.Spec.DataStore.Name = "other" },
			Want:   halted("invalid", "ValidationFailed"),
			Says:   []string{"spec.dataStore.name: there is no DataStore other; create it"},
		},
		"no store": {
			Reason: "That is no fault of the spec.",
			Given:  func(w *tt.World) { w.Remove(tt.DataStore("default", metav1.ConditionTrue)) },
			Want:   halted("waiting", "NoDataStore"),
		},
		"store has no volume": {
			Reason: "The tenant's status says so.",
			Given:  func(w *tt.World) { w.Put(tt.DataStore("default", metav1.ConditionFalse)) },
			Want:   halted("waiting", "DataStoreUnavailable"),
			Says:   []string{"DataStore default", "VolumePending"},
		},
		"store cannot be searched": {
			Reason: "No new ID is given while an earlier one may exist.",
			Given:  func(w *tt.World) { w.Store.Down = true },
			Want:   halted("transient", "DataStoreUnavailable"),
		},
		"one of two stores is down": {
			Reason: "It may hold data of this name.",
			Given:  func(w *tt.World) { w.Put(silentStore()) },
			Want:   halted("waiting", "DataStoreUnavailable"),
			Says:   []string{"DataStore silent", "spec.dataStore.name"},
		},
		"a store that never had a volume": {
			Reason: "It holds nothing, so it holds nobody up.",
			Given:  func(w *tt.World) { w.Put(tt.DataStore("new", metav1.ConditionFalse)) },
			Want:   tt.Stored,
			State:  on("default", tt.ID),
		},
		"another store is down, and one is named": {
			Reason: "That asks for this store by name.",
			Given:  func(w *tt.World) { w.Put(silentStore()); w.Tenant.Spec.DataStore.Name = "default" },
			Want:   tt.Stored,
			State:  on("default", tt.ID),
		},
		"retained keys": {
			Reason: "A new object of the same name takes up the keyring's ID.",
			Given:  func(w *tt.World) { w.Put(w.Keyring()); w.Tenant.UID = "another" },
			Want:   tt.Stored,
			State:  on("default", tt.ID),
		},
		"management objects lost": {
			Reason: "The store's record gives the ID back.",
			Given: func(w *tt.World) {
				w.Store.Tenants = map[string]etcdtest.Tenant{"team/demo": {ID: earlier, Data: true}}
			},
			Want:  tt.Stored,
			State: on("default", earlier),
		},
		"status has another tenant's ID": {
			Reason: "A status cannot adopt another's data.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Store.Tenants = map[string]etcdtest.Tenant{"team/other": {ID: earlier, Data: true}}
				w.Tenant.Status.ID, w.Tenant.Status.DataStore.Prefix = earlier, "/"+earlier+"/1"
			},
			Want:  tt.Stored,
			State: on("default", tt.ID),
		},
		"status disagrees with the keyring": {
			Reason: "The keyring is the authority.",
			Given: func(w *tt.World) {
				w.Running()
				w.Tenant.Status.ID, w.Tenant.Status.DataStore = earlier, v1alpha1.Placement{Name: "other", Prefix: "/"}
			},
			Want:  tt.Stored,
			State: on("default", tt.ID),
		},
		"only some stores are allowed": {
			Reason: "It is placed on one of those.",
			Given: func(w *tt.World) {
				w.Put(tt.DataStore("second", metav1.ConditionTrue))
				w.Adjust = func(cc *controllercontext.Context) {
					cc.Policies = policyrules.Set{{Spec: v1alpha1.TenantPolicySpec{AllowedDataStores: []string{"second"}}}}
				}
			},
			Want:  tt.Stored,
			State: on("second", tt.ID),
		},
	})
}

func TestLastPlaceGoesToOneTenant(t *testing.T) {
	w := tt.NewWorld(t)
	ensure := ensureCreated(w)
	store := tt.DataStore(tt.StoreName, metav1.ConditionTrue)
	store.Spec.MaxTenants = 1
	w.Put(store)
	testenv.Equal(t, "first tenant", tt.Stored, w.Call(ensure).Result)

	// The first tenant's status is now unseen, as in a cache that is behind.
	w.Remove(w.Tenant)
	w.Tenant = tt.Tenant("team", "second")
	full := halted("waiting", "NoDataStore")
	full.RequeueAfter = storechoice.CacheDelay
	testenv.Equal(t, "second tenant", full, w.Call(ensure).Result)

	w.Now = w.Now.Add(2 * storechoice.CacheDelay)
	testenv.Equal(t, "store once the first tenant proved gone", tt.StoreName, w.Call(ensure).Object.Status.DataStore.Name)
}
