package serverpods

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
)

// EnsureCreated reports on the pods that the pass found, whether or not it could apply their Deployment.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	defer func() { cc.PodsReady = cc.Holds(v1alpha1.ConditionControlPlaneAvailable) }()
	if cc.Stopped() {
		cc.Report(r.config.Objects.Stop(ctx, key.Owner(cc.Object), key.Object(cc.Object)))
		reportStopped(cc)
		return nil
	}
	if stopping, err := r.stillStopping(ctx, cc); stopping || err != nil {
		cc.Await(v1alpha1.ConditionControlPlaneAvailable, "the old pods to stop")
		cc.Report(err)
		return nil
	}
	if cc.AwaitsTurn {
		reportIdle(cc, v1alpha1.ReasonWaitingToStart, "Waiting for other tenants' control planes to finish starting.")
		return nil
	}
	awaited := prerequisite(cc)
	if awaited == "" {
		cc.Report(r.apply(ctx, cc))
	} else if !cc.Workload.Exists && !cc.History().Started() {
		cc.Await(v1alpha1.ConditionControlPlaneAvailable, awaited)
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionFalse, v1alpha1.ReasonFunctional, noPodFailed)
		return nil
	}
	cc.Report(r.refreshRefusal(ctx, cc))
	report(cc)
	return nil
}

// prerequisite names what the pods must wait for. They wait for the Service,
// whose address goes into their certificate, but not for a load balancer.
func prerequisite(cc *controllercontext.Context) string {
	switch {
	case cc.FilesDigest == "":
		return "the certificates"
	case cc.Workload.Exists || cc.History().Started():
		return ""
	case !cc.StoreReady:
		return "the store"
	case cc.Service == nil || cc.Object.Status.Endpoint.Host == "" && cc.Spec.Endpoint.Type != v1alpha1.EndpointLoadBalancer:
		return "an address"
	default:
		return ""
	}
}

func (r *Resource) apply(ctx context.Context, cc *controllercontext.Context) error {
	objects, owner := r.config.Objects, key.Owner(cc.Object)
	// The policy comes first, so that no pod ever runs without it.
	if err := owned.Apply(ctx, objects, owner, r.networkPolicy(cc)); err != nil {
		return err
	}
	desired := r.deployment(cc)
	if err := r.holdReplicas(ctx, cc, desired); err != nil {
		return err
	}
	if held, err := r.holdChange(ctx, cc, desired); held || err != nil {
		return err
	}
	live, err := owned.ApplyPinned(ctx, objects, owner, desired, cc.Pins().ControlPlane, podspec.KeepRestart)
	if err != nil {
		return err
	}
	cc.Template = live.Spec.Template.Annotations[key.TemplateAnnotation]
	cc.RolledOut = cc.Workload.Exists && len(cc.Workload.Pods) == int(key.Replicas(cc.Spec)) &&
		!slices.ContainsFunc(cc.Workload.Pods, func(p controllercontext.Pod) bool { return p.Leaving || !p.Ready || p.Template != cc.Template })

	if !key.NeedsDisruptionBudget(cc.Spec) {
		return nil
	}
	return owned.Apply(ctx, objects, owner, podspec.DisruptionBudget(key.Object(cc.Object), key.Selector(cc.Object)))
}
