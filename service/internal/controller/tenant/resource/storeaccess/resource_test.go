package storeaccess

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

type state struct {
	Alias string
	Terms etcd.Terms
}

func TestEnsureCreated(t *testing.T) {
	created := func(w *tt.World) tt.Method {
		r, err := New(Config{Objects: w.Objects, Namespace: tt.BerthNamespace, Domain: tt.Domain})
		w.Must(err)
		return r.EnsureCreated
	}
	look := func(w *tt.World, _ tt.Pass) state {
		service := &corev1.Service{ObjectMeta: key.StoreService(w.Tenant, tt.BerthNamespace)}
		w.Find(service)
		return state{service.Spec.ExternalName, w.Store.Terms}
	}
	edit := func(change func(*tenantrecord.Record)) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			record := w.Context().Record
			change(record)
			w.Must(w.Records.Save(t.Context(), record))
		}
	}
	alias := func(store string) string { return storekey.Proxy(store) + ".berth-system.svc.cluster.local" }
	terms := func(quota int64) etcd.Terms {
		return etcd.Terms{Users: []int32{0}, Prefix: key.FirstPrefix(tt.ID), Quota: quota}
	}
	named, admitted := tt.Result{Writes: []string{"create Service store-ID"}}, state{alias(tt.StoreName), terms(512 << 20)}
	tt.Run(t, created, look, tt.Cases[state]{
		"no keys yet":  {Given: (*tt.World).Placed},
		"a new tenant": {Given: (*tt.World).Addressed, Want: named, State: admitted},
		"a new quota": {
			Given: (*tt.World).Running, Then: func(w *tt.World) { w.Tenant.Spec.DataStore.Quota = new(resource.MustParse("2Mi")) },
			State: state{admitted.Alias, terms(2 << 20)},
		},
		"a hibernated tenant whose pods have gone": {
			Given: (*tt.World).Running, Then: func(w *tt.World) { w.Tenant.Spec.Hibernated, w.Workload.Pods, w.Workload.ScaledUp = true, nil, false },
			State: state{admitted.Alias, etcd.Terms{Users: []int32{0}, Prefix: key.FirstPrefix(tt.ID), Quota: 512 << 20, Stopped: true}},
		},
		"a tenant that serves costs its store nothing": {Given: (*tt.World).Running, Then: func(w *tt.World) { w.Store.Terms = etcd.Terms{} },
			State: state{Alias: admitted.Alias}},
		"a store that has lost the record": {
			Given: (*tt.World).Running, Then: func(w *tt.World) { w.Store.Terms, w.Workload.Pods = etcd.Terms{}, nil }, State: admitted,
		},
		"a store that is down": {
			Given: func(w *tt.World) { w.Running(); w.Store.Down = true },
			Want:  tt.Result{Writes: named.Writes, Errors: []string{"transient DataStoreUnavailable"}}, State: state{Alias: admitted.Alias},
		},
		"during a move":    {Given: edit(func(r *tenantrecord.Record) { r.MovingTo = "other" }), Want: named, State: state{Alias: admitted.Alias}},
		"during a restore": {Given: edit(func(r *tenantrecord.Record) { r.Hold = &restorehold.Hold{} }), Want: named, State: state{Alias: admitted.Alias}},
		"after a move": {
			Given: (*tt.World).Running, Then: edit(func(r *tenantrecord.Record) { r.DataStore = "other" }),
			Want: tt.Result{Writes: []string{"update Service store-ID"}}, State: state{alias("other"), admitted.Terms},
		},
	})
}
