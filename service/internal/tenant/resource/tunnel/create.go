package tunnel

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/podhealth"
	"berth.dev/berth/service/internal/podspec"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

// EnsureCreated starts the servers with the first Node, so that a tenant without nodes pays nothing for them.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Spec.Addons.Konnectivity.On() {
		unready(cc, v1alpha1.ReasonDisabled, "The tunnel is turned off. The control plane dials nodes and webhooks directly.")
		return nil
	}
	if err := r.apply(ctx, cc); err != nil {
		cc.Failed(v1alpha1.ConditionTunnelReady, err)
		return nil
	}
	if cc.Spec.Hibernated {
		unready(cc, v1alpha1.ReasonHibernated, "The tunnel is stopped with the control plane.")
		return nil
	}
	return r.report(ctx, cc)
}

func (r *Resource) apply(ctx context.Context, cc *controllercontext.Context) error {
	objects, owner, address := r.config.Objects, key.Owner(cc.Object), cc.Object.Status.Tunnel
	if key.NeedsTunnelService(cc.Spec, address) {
		if err := agentService(cc).Apply(ctx, objects, cc); err != nil {
			return err
		}
	}
	if address.Needed && cc.Spec.Hibernated {
		return objects.Stop(ctx, owner, key.Tunnel(cc.Object))
	}
	if !address.Needed || address.Host == "" || cc.Keyring == nil {
		return nil
	}
	files := secret(cc)
	for _, object := range []client.Object{networkPolicy(cc), files, egressService(cc)} {
		if err := owned.Apply(ctx, objects, owner, object); err != nil {
			return err
		}
	}
	return owned.Apply(ctx, objects, owner, deployment(cc, files), podspec.KeepRestart)
}

// report goes by the servers' readiness, which needs a connected agent.
func (r *Resource) report(ctx context.Context, cc *controllercontext.Context) error {
	address := cc.Object.Status.Tunnel
	if !address.Needed {
		unready(cc, v1alpha1.ReasonNoNodes, "The tunnel starts when the first node joins. Until then no webhook can be called.")
		return nil
	} else if address.Host == "" {
		unready(cc, v1alpha1.ReasonNoExternalEndpoint, "Service "+key.Tunnel(cc.Object).Name+" has no address yet.")
		return nil
	}
	var pods corev1.PodList
	if err := r.config.Objects.Client.List(ctx, &pods, client.InNamespace(cc.Object.Namespace), client.MatchingLabels(key.TunnelSelector(cc.Object))); err != nil {
		return microerror.Mask(err)
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	dialed, fault := key.Address(address.Host, address.Port), ""
	for i := range pods.Items {
		switch health := podhealth.Of(&pods.Items[i]); {
		case pods.Items[i].DeletionTimestamp != nil || podhealth.Finished(&pods.Items[i]):
		case health.Ready:
			cc.Done(v1alpha1.ConditionTunnelReady, "A node is connected at "+dialed+".")
			return nil
		case health.Faulty:
			fault = cmp.Or(fault, health.Problem)
		}
	}
	if fault != "" {
		unready(cc, v1alpha1.ReasonUnavailablePods, controlloop.Sentence(fault))
	} else {
		unready(cc, v1alpha1.ReasonNoAgent, "No node is connected. If that lasts, check that nodes reach "+dialed+", and the tenant's konnectivity-agent pods.")
	}
	return nil
}

func unready(cc *controllercontext.Context, reason, message string) {
	cc.SetCondition(v1alpha1.ConditionTunnelReady, metav1.ConditionFalse, reason, message)
}
