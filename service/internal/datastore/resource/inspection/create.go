package inspection

import (
	"context"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/datastore/controllercontext"
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/storekey"
)

// EnsureCreated fills cc.Reports. A member that does not answer is no error here: its pod or the health check says why.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Store == nil || !cc.HasServed() || !cc.Members.Quorum() {
		return nil
	}
	endpoints := r.endpoints(cc)
	reports := make([]etcd.Report, len(endpoints))
	var calls sync.WaitGroup
	for i, endpoint := range endpoints {
		calls.Go(func() {
			if report, err := cc.Store.Inspect(ctx, endpoint); err == nil {
				reports[i] = report
			} else {
				log.FromContext(ctx).V(1).Info("a member does not answer", "cause", err.Error())
			}
		})
	}
	calls.Wait()
	cc.Reports = slices.DeleteFunc(reports, func(report etcd.Report) bool { return report.Endpoint == "" })
	return nil
}

func (r *Resource) endpoints(cc *controllercontext.Context) (endpoints []string) {
	if cc.Managed() == nil {
		return cc.Store.Access().Endpoints
	}
	for _, member := range cc.Object.Status.Members {
		endpoints = append(endpoints, storekey.MemberURL(cc.Object.Name, r.config.Namespace, member.Name, storekey.ClientPort))
	}
	return endpoints
}
