package directpods

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	// maxTurns is how many tenants start new pods at once. After turnTimeout, one that is stuck no longer counts.
	maxTurns    = 3
	turnTimeout = 5 * time.Minute
	recheck     = 5 * time.Second
)

// EnsureCreated fills cc.ReplaceDirect. Once no direct pod is left, it drops their certificate from the record, which certificates stores.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil || !cc.Record.Direct() {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if replaced(cc) {
		cc.Record.Keys.Remove(storekey.DirectClient)
		delete(r.turns, cc.Object.UID)
		return nil
	}
	cc.RequeueAfter(recheck)
	if _, cc.ReplaceDirect = r.turns[cc.Object.UID]; cc.ReplaceDirect || cc.Stopped() || !cc.StoreReady ||
		!meta.IsStatusConditionTrue(cc.DataStore.Status.Conditions, v1alpha1.ConditionProxyReady) {
		return nil
	}
	running := 0
	for _, since := range r.turns {
		if cc.Now.Sub(since) < turnTimeout {
			running++
		}
	}
	if running < maxTurns {
		r.turns[cc.Object.UID], cc.ReplaceDirect = cc.Now, true
	}
	return nil
}

// replaced reports whether no direct pod runs, and none will be made again.
func replaced(cc *controllercontext.Context) bool {
	return !slices.ContainsFunc(cc.Workload.Pods, func(p controllercontext.Pod) bool { return p.Direct }) &&
		(cc.Stopped() || !cc.Workload.Exists || len(cc.Workload.Ready()) > 0)
}

// EnsureDeleted gives up the tenant's turn.
func (r *Resource) EnsureDeleted(_ context.Context, cc *controllercontext.Context) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.turns, cc.Object.UID)
	return nil
}
