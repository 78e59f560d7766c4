package leftovers

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

func TestEnsureCreated(t *testing.T) {
	type left struct{ Copy, Users bool }
	in := func(store, movingTo string) *tenantrecord.Description {
		return &tenantrecord.Description{Namespace: "team", Name: "demo", ID: "id", Data: placement.Data{DataStore: store}, MovingTo: movingTo}
	}
	for name, c := range map[string]struct {
		record   *tenantrecord.Description
		complete bool
		direct   int32
		want     left
	}{
		"the tenant has moved away":          {record: in("other", "")},
		"a move here was called off":         {record: in("other", ""), complete: true},
		"the tenant is gone":                 {},
		"its record still names this store":  {record: in(dt.Name, ""), want: left{Copy: true}},
		"a move is under way":                {record: in("other", "any"), want: left{Copy: true}},
		"a complete copy, and no one to ask": {complete: true, want: left{Copy: true}},
		"a tenant is still direct":           {direct: 1, want: left{Users: true}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, cc := dt.NewCluster(t), dt.Pass(1)
			records := tenantrecord.Records{Objects: cluster.Objects, Namespace: dt.Namespace}
			if c.record != nil {
				testenv.Must(t, records.Save(t.Context(), &tenantrecord.Record{Description: *c.record}))
			}
			store := &etcdtest.Store{DirectUsers: true, Moves: etcdtest.Moves{Copies: map[string]bool{"id": c.complete}}}
			cc.Store, cc.Object.Status.DirectTenants = store, c.direct
			cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable, "")
			r, err := New(Config{Records: records})
			testenv.Must(t, err)
			testenv.Equal(t, "effects", dt.Effects{}, cluster.Run(t, r.EnsureCreated, cc))
			testenv.Equal(t, "left", c.want, left{len(store.Moves.Copies) > 0, store.DirectUsers})
		})
	}
}
