package usage

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

// population lists, by name, the tenants and keyrings on a store.
type population struct {
	store, tenants, records, refuse string
}

type result struct {
	dt.Effects
	Tenants, Retained int32
	InUse             bool
}

func setUp(t *testing.T, p population) (*dt.Cluster, *Resource) {
	t.Helper()
	cluster := dt.NewCluster(t)
	records := tenantrecord.Records{Objects: cluster.Objects, Namespace: dt.Namespace}
	for name := range strings.FieldsSeq(p.tenants) {
		tenant := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}}
		tenant.Status.DataStore.Name = p.store
		testenv.Must(t, cluster.Objects.Client.Create(t.Context(), tenant))
	}
	for name := range strings.FieldsSeq(p.records) {
		record := tenantrecord.Description{Namespace: "team", Name: name, ID: name, Data: placement.Data{DataStore: p.store}}
		testenv.Must(t, records.Save(t.Context(), &tenantrecord.Record{Description: record, Keys: pki.Bundle{}}))
	}
	cluster.RefuseAll(p.refuse, dt.ErrRefused)
	resource, err := New(Config{Records: records, Stores: &etcdtest.Store{}})
	testenv.Must(t, err)
	return cluster, resource
}

var failed = dt.Effects{Returned: "transient ReconcileError: simulated refusal"}

func TestEnsureCreated(t *testing.T) {
	for name, c := range map[string]struct {
		given population
		want  result
	}{
		"an empty store":                       {population{}, result{}},
		"a tenant with keys counts once":       {population{store: dt.Name, tenants: "a b", records: "a"}, result{Tenants: 2}},
		"keys without a tenant are retained":   {population{store: dt.Name, tenants: "a", records: "a b"}, result{Tenants: 1, Retained: 1}},
		"another store's tenants do not count": {population{store: "other", tenants: "a", records: "b"}, result{}},
		"a failed read keeps the last count":   {population{refuse: "list"}, result{Effects: failed, Tenants: 9}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t, c.given)
			cc := dt.Pass(1)
			status := &cc.Object.Status
			status.Tenants = 9
			effects := cluster.Run(t, resource.EnsureCreated, cc)
			testenv.Equal(t, "result", c.want, result{effects, status.Tenants, status.RetainedTenants, cc.InUse})
			testenv.Equal(t, "result", effects.Returned == "", status.ID == storekey.ID(dt.Name))
		})
	}
}

func TestEnsureDeleted(t *testing.T) {
	held := func(count, names string) dt.Effects {
		return dt.Effects{Reported: []string{"invalid InUse: the store serves on until its tenants (" + count +
			") are moved with berth drain, or erased with berth delete --purge: " + names}}
	}
	for name, c := range map[string]struct {
		given population
		want  result
	}{
		"an empty store may go":  {population{store: "other", tenants: "a"}, result{}},
		"a tenant holds it":      {population{store: dt.Name, tenants: "a"}, result{held("1", "team/a"), 1, 0, true}},
		"retained data holds it": {population{store: dt.Name, records: "a"}, result{held("1", "team/a (retained)"), 0, 1, true}},
		"a long list is cut short": {population{store: dt.Name, tenants: "f e d c b a"},
			result{held("6", "team/a, team/b, team/c, team/d, team/e"), 6, 0, true}},
		"a failed read ends the pass": {population{refuse: "list"}, result{Effects: failed}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t, c.given)
			cc := dt.Pass(1)
			cc.Object.DeletionTimestamp = &metav1.Time{Time: dt.Now}
			effects := cluster.Run(t, resource.EnsureDeleted, cc)
			testenv.Equal(t, "result", c.want, result{effects, cc.Object.Status.Tenants, cc.Object.Status.RetainedTenants, cc.InUse})
		})
	}
}

func TestProxyOutlastsTheLastMove(t *testing.T) {
	for name, c := range map[string]struct {
		forwards, proxyDown, justHeld bool
		deletedAgo                    time.Duration
		inUse                         bool
	}{
		"no tenant has left":                {},
		"one has":                           {forwards: true, deletedAgo: 59 * time.Second, inUse: true},
		"it has had its time":               {forwards: true, deletedAgo: time.Minute},
		"it left long after the deletion":   {forwards: true, deletedAgo: time.Hour, justHeld: true, inUse: true},
		"the proxy takes no one's requests": {forwards: true, proxyDown: true},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t, population{})
			resource.config.Stores = &etcdtest.Store{Moves: etcdtest.Moves{Forwarding: c.forwards}}
			cc := dt.Pass(1)
			cc.Object.DeletionTimestamp = &metav1.Time{Time: dt.Now.Add(-c.deletedAgo)}
			if !c.proxyDown {
				cc.Object.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionProxyReady, Status: metav1.ConditionTrue}}
			}
			if c.justHeld {
				resource.heldAt.Store(cc.Object.UID, dt.Now)
			}
			cluster.Run(t, resource.EnsureDeleted, cc)
			testenv.Equal(t, "in use", c.inUse, cc.InUse)
		})
	}
}
