package usage

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
)

const (
	maxNamed = 5
	// forwardTime is how long tenants that have moved away get to find their new store. A cluster's DNS keeps an answer
	// for 30 seconds, and a proxy has them connect again every 10. Until then their requests may come through any earlier store.
	forwardTime = time.Minute
)

// EnsureDeleted holds a store whose deletion got past the admission policy, for as long as it has tenants.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	// The cache may not show a move that has just begun.
	usage, err := count(ctx, cc, r.config.Records.Live())
	if err != nil {
		return err
	}
	names := sets.List(usage.Live)
	for _, name := range sets.List(usage.Retained) {
		names = append(names, name+" (retained)")
	}
	if len(names) > 0 {
		cc.InUse = true
		r.heldAt.Store(cc.Object.UID, cc.Now)
		cc.Report(chain.Invalid(v1alpha1.ReasonInUse,
			"the store serves on until its tenants (%d) are moved with berth drain, or erased with berth delete --purge: %s",
			len(names), strings.Join(names[:min(len(names), maxNamed)], ", ")))
	} else if left := r.forwardsFor(ctx, cc); left > 0 {
		cc.InUse = true
		cc.RequeueAfter(left)
		cc.Report(chain.Waiting(v1alpha1.ReasonTerminating, "waiting for the tenants that have moved away to connect to their new stores"))
	}
	return nil
}

// forwardsFor returns how much longer the store's proxy is needed. One that is not ready takes no connections.
func (r *Resource) forwardsFor(ctx context.Context, cc *controllercontext.Context) time.Duration {
	since := cc.Object.DeletionTimestamp.Time
	if held, ok := r.heldAt.Load(cc.Object.UID); ok {
		since = held.(time.Time)
	}
	if left := forwardTime - cc.Now.Sub(since); left > 0 && meta.IsStatusConditionTrue(cc.Object.Status.Conditions, v1alpha1.ConditionProxyReady) {
		if store, err := r.config.Stores.Open(ctx, cc.Object); err == nil {
			if forwards, err := store.Forwards(ctx); forwards || err != nil {
				return left
			}
		}
	}
	return 0
}
