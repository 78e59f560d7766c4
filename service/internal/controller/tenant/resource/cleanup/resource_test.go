package cleanup

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
)

// tenants is the content of the simulated store.
type tenants = map[string]etcdtest.Tenant

func observe(w *tt.World, _ tt.Pass) tenants { return w.Store.Tenants }

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Records: w.Records, Stores: w.Store, GracePeriod: time.Hour})
	w.Must(err)
	return r
}

func TestEnsureCreated(t *testing.T) {
	budget := func(w *tt.World) *policyv1.PodDisruptionBudget {
		return &policyv1.PodDisruptionBudget{ObjectMeta: key.Object(w.Tenant)}
	}
	tunnel := func(w *tt.World) {
		w.Placed()
		for _, object := range key.TunnelObjects(w.Tenant) {
			w.Put(w.Owned(object))
		}
		w.Tenant.Status.Tunnel.Needed = true
	}
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[tenants]{
		"tunnel in use": {Reason: "It is still wanted.", Given: tunnel},
		"tunnel turned off": {
			Reason: "All that it is made of goes, its key included.",
			Given:  func(w *tt.World) { tunnel(w); w.Tenant.Spec.Addons.Konnectivity.Enabled = new(false) },
			Want: tt.Result{Writes: []string{
				"delete Deployment demo-ID-tunnel", "delete Service demo-ID-tunnel", "delete Service demo-ID-egress",
				"delete Secret demo-ID-tunnel", "delete NetworkPolicy demo-ID-tunnel",
			}},
		},
		"tunnel turned off, and the old pods still run": {
			Reason: "Their API servers still dial it.",
			Given: func(w *tt.World) {
				tunnel(w)
				w.Tenant.Spec.Addons.Konnectivity.Enabled, w.Workload.Pods = new(false), append(w.Workload.Pods, tt.ReadyPod())
			},
		},
		"tunnel port given up before any node": {
			Reason: "The Service only held the port.",
			Given:  func(w *tt.World) { w.Placed(); w.Put(w.Owned(&corev1.Service{ObjectMeta: key.Tunnel(w.Tenant)})) },
			Want:   tt.Result{Writes: []string{"delete Service demo-ID-tunnel"}},
		},
		"nothing to prune": {Reason: "A converged tenant costs no write.", Given: (*tt.World).Placed},
		"scaled to one": {
			Reason: "One replica must never block a drain.",
			Given:  func(w *tt.World) { w.Placed(); w.Put(w.Owned(budget(w))) },
			Want:   tt.Result{Writes: []string{"delete PodDisruptionBudget demo-ID"}},
		},
		"two replicas": {
			Reason: "The budget is still wanted.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Put(w.Owned(budget(w)))
				w.Tenant.Spec.ControlPlane.Replicas = new(int32(2))
			},
		},
		"someone else's budget": {
			Reason: "Berth removes only what it made.",
			Given:  func(w *tt.World) { w.Placed(); w.Put(budget(w)) },
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	const podSecret, keys = "delete Secret demo-ID-pki", "delete Secret keyring"
	whole := tenants{"team/demo": {ID: tt.ID, User: true, Data: true}}
	deleted := func(policy v1alpha1.DeletionPolicy, more func(*tt.World)) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Put(w.Owned(&corev1.Secret{ObjectMeta: key.PodSecret(w.Tenant)}))
			w.Tenant.Spec.DeletionPolicy = policy
			w.Terminating()
			if more != nil {
				more(w)
			}
		}
	}
	storeDown := func(w *tt.World) { w.Store.Down = true }

	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[tenants]{
		"purge": {
			Reason: "Data, user and keys all go, and another tenant's stay.",
			Given:  deleted("Purge", func(w *tt.World) { w.Store.Tenants["team/other"] = etcdtest.Tenant{ID: "other", Data: true} }),
			Want:   tt.Result{Writes: []string{podSecret, keys}},
			State:  tenants{"team/other": {ID: "other", Data: true}},
		},
		"delete while the store is down": {
			Reason: "The keys move aside before they leave the name, and nothing is erased.",
			Given:  deleted("Delete", storeDown),
			Want:   tt.Result{Writes: []string{podSecret, "create Secret kept", keys}},
			State:  whole,
		},
		"delete without the keys": {
			Reason: "The data stays under its name, for when the keys are found.",
			Given:  deleted("Delete", func(w *tt.World) { w.Remove(w.Keyring()) }),
			Want:   tt.Result{Writes: []string{podSecret}},
			State:  tenants{"team/demo": {ID: tt.ID, Data: true}},
		},
		"delete a tenant that never ran": {
			Reason: "There is nothing to keep.",
			Given:  deleted("Delete", func(w *tt.World) { w.Store.Tenants["team/demo"] = etcdtest.Tenant{ID: tt.ID, User: true} }),
			Want:   tt.Result{Writes: []string{podSecret, keys}},
		},
		"purge, and the name's record is another tenant's": {
			Reason: "A deleted tenant that has yet to give up the name is not erased with this one.",
			Given:  deleted("Purge", func(w *tt.World) { w.Store.Tenants["team/demo"] = etcdtest.Tenant{ID: "other", Data: true} }),
			Want:   tt.Result{Writes: []string{podSecret, keys}},
			State:  tenants{"team/demo": {ID: "other", Data: true}},
		},
		"retain": {
			Reason: "Data and keys stay, but no credential reaches them.",
			Given:  deleted("Retain", nil),
			Want:   tt.Result{Writes: []string{podSecret, "update Secret keyring"}},
			State:  tenants{"team/demo": {ID: tt.ID, Data: true}},
		},
		"purge while the store is down": {
			Reason: "The keys outlast the data, and the message gives the way out.",
			Given:  deleted("Purge", storeDown),
			Want:   tt.Result{Writes: []string{podSecret}, Errors: []string{"transient DataStoreUnavailable"}, Stopped: true},
			State:  whole,
			Says:   []string{"set spec.deletionPolicy to Retain"},
		},
		"purge while the store is known not to be ready": {
			Reason: "The store is named and not called.",
			Given:  deleted("Purge", func(w *tt.World) { w.Put(tt.DataStore(tt.StoreName, metav1.ConditionFalse)) }),
			Want:   tt.Result{Writes: []string{podSecret}, Errors: []string{"waiting DataStoreUnavailable"}, Stopped: true},
			State:  whole,
			Says:   []string{"DataStore default"},
		},
		"store comes back": {
			Reason: "Deletion finishes by itself.",
			Given:  deleted("Purge", storeDown),
			Then:   func(w *tt.World) { w.Store.Down = false },
			Want:   tt.Result{Writes: []string{keys}},
		},
		"retain while the store is down": {
			Reason: "Retain lets a tenant go whatever the store's state.",
			Given:  deleted("Retain", storeDown),
			Want:   tt.Result{Writes: []string{podSecret, "update Secret keyring"}},
			State:  whole,
		},
		"store gone": {
			Reason: "Deletion always ends.",
			Given:  deleted("Purge", func(w *tt.World) { w.Remove(tt.DataStore(tt.StoreName, metav1.ConditionTrue)) }),
			Want:   tt.Result{Writes: []string{podSecret, keys}},
			State:  whole,
		},
		"status names another store": {
			Reason: "The keyring says where the data is.",
			Given:  deleted("Purge", func(w *tt.World) { w.Tenant.Status.DataStore.Name = "elsewhere" }),
			Want:   tt.Result{Writes: []string{podSecret, keys}},
		},
		"damaged keyring": {
			Reason: "A keyring that does not open cannot hold a deletion.",
			Given: deleted("Purge", func(w *tt.World) {
				record := w.Keyring()
				record.Data = nil
				w.Put(record)
			}),
			Want: tt.Result{Writes: []string{podSecret, keys}},
		},
		"never started, over retained data": {
			Reason: "A tenant that never took up the data of its name does not erase it.",
			Given:  deleted("Purge", func(w *tt.World) { w.Tenant.Status = v1alpha1.TenantClusterStatus{} }),
			State:  whole,
		},
	})
}
