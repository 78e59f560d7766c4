package loadbalancers

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/balancer"
)

// retryAfter is when a refusal of the management cluster's, such as its quota's, is tried again.
const retryAfter = 15 * time.Second

// answer is a status that a tenant's Service does not show yet.
type answer struct {
	Service tenantapi.Balancer
	Status  tenantapi.BalancerStatus
}

// EnsureCreated changes nothing while the tenant's Services are not known, so a load balancer keeps its address through a sleep.
// What is wrong with one Service is said on that Service, and is no fault of the tenant's.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Connected {
		return nil
	}
	existing, err := balancer.Of(ctx, r.config.Objects.Client, cc.Object)
	on := cc.RunsNodes() && cc.Spec.Addons.LoadBalancers.On()
	if cc.Report(err); err != nil || !on && len(existing) == 0 {
		return nil
	}
	requests, known := r.config.Balancers.Balancers(cc.Name())
	if !known {
		return nil
	}
	var answers []answer
	wanted := sets.New[string]()
	for i, request := range requests {
		status := tenantapi.BalancerStatus{Message: "Berth no longer gives this tenant load balancers."}
		if named := objectOf(cc.Object, request).Name; on {
			if status, err = r.provide(ctx, cc, request, i, wanted); err != nil {
				cc.Report(err)
				continue
			}
		} else if !slices.ContainsFunc(existing, func(s corev1.Service) bool { return s.Name == named }) {
			continue
		} else if status.Digest() != request.Shown {
			// It goes once the tenant no longer shows its address.
			wanted.Insert(named)
		}
		if status.Digest() != request.Shown {
			answers = append(answers, answer{request, status})
		}
	}
	r.show(cc, answers)
	for i := range existing {
		if !wanted.Has(existing[i].Name) {
			cc.Report(r.config.Objects.Delete(ctx, owner(cc.Object), &existing[i]))
		}
	}
	return nil
}

// provide applies the nth load balancer, and adds it to wanted unless it must not exist.
func (r *Resource) provide(ctx context.Context, cc *controllercontext.Context, request tenantapi.Balancer, n int, wanted sets.Set[string],
) (tenantapi.BalancerStatus, error) {
	if why := refusal(request, n, r.config.LoadBalancerOnNodes); why != "" {
		return tenantapi.BalancerStatus{Refused: true, Message: why}, nil
	}
	service := desired(cc.Object, request)
	wanted.Insert(service.Name)
	live, err := owned.ApplyPinned(ctx, r.config.Objects, owner(cc.Object), service, apply.Pin{}, keepAssigned)
	if refused, ok := errors.AsType[*apierrors.StatusError](err); ok && (apierrors.IsForbidden(refused) || apierrors.IsInvalid(refused)) {
		cc.RequeueAfter(retryAfter)
		return tenantapi.BalancerStatus{Refused: true, Message: "The management cluster refuses the load balancer: " + excerpt.Of(refused.Error(), 700)}, nil
	} else if err != nil {
		return tenantapi.BalancerStatus{}, err
	}
	return statusOf(live), nil
}

func (r *Resource) show(cc *controllercontext.Context, answers []answer) {
	tenant := cc.Name()
	if len(answers) == 0 {
		r.config.Answers.Stop(tenant)
		return
	}
	// With the time in the job's name, a tenant that refuses or undoes an answer gets it again only after a while.
	round := cc.Now.Truncate(retryAfter)
	cc.RequeueAfter(round.Add(retryAfter).Sub(cc.Now))
	r.config.Answers.Run(tenant, naming.Digest(26, answers, round), func(ctx context.Context) (struct{}, error) {
		for _, a := range answers {
			if err := r.config.Balancers.ShowBalancer(ctx, tenant, a.Service, a.Status); err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Info("cannot write a Service's status", "tenant", tenant, "service", a.Service.Name, "cause", err.Error())
			}
		}
		return struct{}{}, nil
	})
}
