package tunnel

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// EnsureCreated starts the servers with the first Node, so that a tenant without nodes pays nothing for them.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Spec.Addons.Konnectivity.On() {
		cc.TunnelCurrent = true
		unready(cc, v1alpha1.ReasonDisabled, "The tunnel is turned off. The control plane dials nodes and webhooks directly.")
		return nil
	}
	template, err := r.apply(ctx, cc)
	if err != nil {
		cc.Failed(v1alpha1.ConditionTunnelReady, err)
		return nil
	}
	if cc.Resting() != "" {
		unready(cc, cc.Resting(), "The tunnel is stopped with the control plane.")
		return nil
	}
	return r.report(ctx, cc, template)
}

// apply returns what stands for the pods that are to run, or "" if there are none.
func (r *Resource) apply(ctx context.Context, cc *controllercontext.Context) (template string, err error) {
	objects, owner, address := r.config.Objects, key.Owner(cc.Object), cc.Object.Status.Tunnel
	if key.NeedsTunnelService(cc.Spec, address) {
		if err := agentService(cc).Apply(ctx, objects, cc); err != nil {
			return "", err
		}
	}
	if address.Needed && cc.Resting() != "" {
		return "", objects.Stop(ctx, owner, key.Tunnel(cc.Object))
	}
	if !address.Needed || address.Host == "" || cc.Record == nil || cc.Service == nil {
		return "", nil
	}
	files := secret(cc)
	for _, object := range []client.Object{networkPolicy(cc), files, egressService(cc)} {
		if err := owned.Apply(ctx, objects, owner, object); err != nil {
			return "", err
		}
	}
	live, err := owned.ApplyPinned(ctx, objects, owner, deployment(cc, files), cc.Pins().Tunnel, podspec.KeepRestart)
	if err != nil {
		return "", err
	} else if apply.HasInputs(live) {
		cc.EndAdoption()
	}
	return live.Spec.Template.Annotations[key.TemplateAnnotation], nil
}

// report needs a server that is ready, which it is only with an agent, an agent that says the same, and a call that has passed through both.
func (r *Resource) report(ctx context.Context, cc *controllercontext.Context, template string) error {
	address := cc.Object.Status.Tunnel
	if cc.TunnelCurrent = !address.Needed || address.Host == ""; !address.Needed {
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
	cc.TunnelCurrent = template != ""
	fault, serving := "", false
	for i := range pods.Items {
		pod := &pods.Items[i]
		health := podhealth.Of(pod)
		if health.Ready && pod.Annotations[key.TemplateAnnotation] != template {
			cc.TunnelCurrent = false
		}
		switch {
		case pod.DeletionTimestamp != nil || podhealth.Finished(pod):
		case health.Ready:
			serving = true
		case health.Faulty:
			fault = cmp.Or(fault, health.Problem)
		}
	}
	switch agents, dialed := cc.Nodes.Kubelets, key.Address(address.Host, address.Port); {
	case !serving && fault != "":
		unready(cc, v1alpha1.ReasonUnavailablePods, controlloop.Sentence(fault))
	case cc.Nodes.Known && len(cc.Nodes.Items) == 0:
		unready(cc, v1alpha1.ReasonNoNodes, "The tenant has no node. Until one joins, no webhook can be called.")
	case !serving || agents.AgentsKnown && agents.Connected == 0:
		unready(cc, v1alpha1.ReasonNoAgent, "No node is connected. If that lasts, check that nodes reach "+dialed+
			", that the tenant's konnectivity-agent pods run, and that none of its webhooks guards tokenreviews.")
	case agents.Unreached != "" && !cc.Holds(v1alpha1.ConditionTunnelReady):
		cc.SetCondition(v1alpha1.ConditionTunnelReady, metav1.ConditionUnknown, v1alpha1.ReasonProvisioning,
			"A node is connected, but no call of the API server has reached a kubelet: "+agents.Unreached+". If that lasts, see KubeletsVerified.")
	case cc.Nodes.Known && agents.AgentsKnown:
		cc.Done(v1alpha1.ConditionTunnelReady,
			fmt.Sprintf("%d of %d nodes are connected to the tunnel.", min(agents.Connected, len(cc.Nodes.Items)), len(cc.Nodes.Items)))
	case !cc.Holds(v1alpha1.ConditionTunnelReady):
		// A server cannot tell a node from another holder of a credential. What held stands until the tenant answers.
		cc.SetCondition(v1alpha1.ConditionTunnelReady, metav1.ConditionUnknown, v1alpha1.ReasonAPIUnreachable, "The agents' pods have yet to be listed.")
	}
	return nil
}

func unready(cc *controllercontext.Context, reason, message string) {
	cc.SetCondition(v1alpha1.ConditionTunnelReady, metav1.ConditionFalse, reason, message)
}
