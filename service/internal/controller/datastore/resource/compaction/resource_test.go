package compaction

import (
	"errors"
	"testing"
	"time"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/testenv"
)

// The rows are passes over one store, in order.
func TestPasses(t *testing.T) {
	type result struct {
		Announcements int
		Returned      string
		Requeue       time.Duration
	}
	type context = controllercontext.Context
	r, err := New()
	testenv.Must(t, err)
	for _, c := range []struct {
		name    string
		minute  int
		deleted bool
		edit    func(*context)
		want    result
	}{
		{"the first pass starts the clock", 0, false, nil, result{Requeue: interval}},
		{"too early", 3, false, nil, result{Requeue: time.Minute}},
		{"no credentials", 4, false, func(cc *context) { cc.Store = nil }, result{}},
		{"no quorum", 4, false, func(cc *context) { cc.Members = controllercontext.Members{Wanted: 3, Ready: 1} }, result{}},
		{"no room", 4, false, func(cc *context) { cc.Reports = []etcd.Report{{Full: true}} }, result{}},
		{"a failure", 4, false, func(cc *context) { cc.Store.(*etcdtest.Store).Care.Refusal = errors.New("no") }, result{Returned: "transient ReconcileError: no"}},
		{"is tried again", 5, false, nil, result{Announcements: 1, Requeue: interval}},
		{"just once", 5, false, nil, result{Requeue: interval}},
		{"a deleted store that has tenants is kept up", 9, true, func(cc *context) { cc.InUse = true }, result{Announcements: 1, Requeue: interval}},
		{"any other is forgotten", 20, true, nil, result{}},
		{"so a new one of its name starts the clock", 20, false, nil, result{Requeue: interval}},
	} {
		store, cc, method := &etcdtest.Store{}, dt.Pass(3), r.EnsureCreated
		cc.Store, cc.Now = store, cc.Now.Add(time.Duration(c.minute)*time.Minute)
		if c.edit != nil {
			c.edit(cc)
		}
		if c.deleted {
			method = r.EnsureDeleted
		}
		returned := dt.NewCluster(t).Run(t, method, cc).Returned
		testenv.Equal(t, c.name, c.want, result{len(store.Care.Changes), returned, cc.Outcome().RequeueAfter})
	}
}
