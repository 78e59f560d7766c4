package serverpods

import (
	"context"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/refusal"
)

// refreshRefusal replaces cc.Workload.Refusal by the present cause.
func (r *Resource) refreshRefusal(ctx context.Context, cc *controllercontext.Context) (err error) {
	cc.Workload.Refusal, err = r.retries.Present(ctx, r.config.Objects, refusal.Workload{
		ID: string(cc.Object.UID), Namespace: cc.Object.Namespace, Selector: key.Selector(cc.Object),
		Template: cc.Template, Pods: len(cc.Workload.Pods), Recorded: cc.Workload.Refusal,
	}, cc.Now, cc.RequeueAfter)
	return err
}
