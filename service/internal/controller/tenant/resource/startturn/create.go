package startturn

import (
	"context"
	"slices"
	"time"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/startqueue"
)

const (
	// recheck lets the queue notice a turn that has run out while its holder's passes fail.
	recheck = 30 * time.Second
	// clockSkew is by how much the use that woke a tenant may seem older than the wake.
	clockSkew = time.Minute
)

// EnsureCreated fills cc.AwaitsTurn. A tenant that has lost its Deployment while it served does not wait.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	workload := cc.Workload
	outcome := func(p controllercontext.Pod) bool { return !p.Leaving && (p.Ready || p.Faulty) }
	switch {
	case cc.Stopped(), cc.FilesDigest == "", cc.Service == nil, cc.History().Started() && !key.WasStopped(cc.Object):
		r.config.Queue.Leave(cc.Name(), cc.Now)
	case !workload.ScaledUp:
		if cc.AwaitsTurn = !r.config.Queue.Take(cc.Name(), priority(cc), cc.Now); cc.AwaitsTurn {
			cc.RequeueAfter(recheck)
		}
	case workload.Refusal != "" || slices.ContainsFunc(workload.Pods, outcome):
		r.config.Queue.Leave(cc.Name(), cc.Now)
	default:
		if left := r.config.Queue.Starting(cc.Name(), len(workload.Pods) > 0, cc.Now); left > 0 {
			cc.RequeueAfter(left)
		}
	}
	return nil
}

func priority(cc *controllercontext.Context) startqueue.Priority {
	switch woken := cc.Object.Status.Sleep.AwakeSince; {
	case !tenantstate.Sleeping(cc.Object):
		return startqueue.Asked
	case woken != nil && tenantstate.LastUsed(cc.Object).After(woken.Add(-clockSkew)):
		return startqueue.Connected
	default:
		return startqueue.Background
	}
}

// EnsureDeleted gives up the tenant's turn.
func (r *Resource) EnsureDeleted(_ context.Context, cc *controllercontext.Context) error {
	r.config.Queue.Leave(cc.Name(), cc.Now)
	return nil
}
