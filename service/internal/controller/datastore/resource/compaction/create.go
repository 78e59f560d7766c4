package compaction

import (
	"context"
	"slices"
	"time"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/etcd"
)

// interval is under half of the ten minutes within which upstream expires the continue token of a list.
// What a cache has dropped, the store still answers until it is compacted.
const interval = 4 * time.Minute

// EnsureCreated announces at each interval that the history before the last announcement is old.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	// A write that fails would hold up the steps that repair the store.
	if cc.Store == nil || !cc.Members.Quorum() || slices.ContainsFunc(cc.Reports, func(r etcd.Report) bool { return r.Full || r.Leaderless }) {
		return nil
	}
	stored, _ := r.due.LoadOrStore(cc.Object.Name, cc.Now.Add(interval))
	due := stored.(time.Time)
	if !cc.Now.Before(due) {
		if err := cc.Store.AnnounceCompaction(ctx); err != nil {
			return err
		}
		due = cc.Now.Add(interval)
		r.due.Store(cc.Object.Name, due)
	}
	cc.RequeueAfter(due.Sub(cc.Now))
	return nil
}
