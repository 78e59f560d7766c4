package addons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

// observed is what a pass knows of the two sets.
type observed struct {
	own       tenantapi.Set
	users     manifests
	addons    controllercontext.Inside
	manifests controllercontext.Inside
	// agentMissing is true if there are nodes that should run the tunnel's agent, and it cannot be rendered yet.
	agentMissing bool
}

// EnsureCreated keeps the user's manifests in a set of their own, so that a bad one holds up none of Berth's addons.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Connected {
		cc.Unconnected(v1alpha1.ConditionAddonsReady)
		keepStall(cc)
		return nil
	}
	settings, tunnel, proxy := cc.Spec.Addons, agent(cc), nodeProxy(cc, r.config.NodeImage)
	// A tenant that was restored has nodes and an agent before its status says so.
	unrendered := settings.Konnectivity.On() && len(tunnel) == 0
	seen := observed{agentMissing: unrendered && len(cc.Nodes.Items) > 0}
	seen.own = tenantapi.Set{
		Name:       "addons",
		Builtin:    true,
		Privileged: settings.KubeProxy.On() || settings.Konnectivity.On() || len(proxy) > 0,
		Incomplete: seen.agentMissing || (unrendered || cc.RunsNodes()) && !cc.Nodes.Known || mayStillTunnel(cc),
	}
	pins, own := cc.Pins(), &seen.own
	err := errors.Join(
		own.Add(ownNodes(cc)...),
		own.AddPinned(pins.CoreDNS, coreDNS(cc)...), own.AddPinned(pins.KubeProxy, kubeProxy(cc)...),
		own.AddPinned(pins.Tunnel, tunnel...), own.AddPinned(pins.NodeProxy, proxy...),
	)
	if err != nil {
		return err
	}
	if seen.addons = cc.Converge(r.config.Tenants, seen.own); seen.addons.Rendered {
		cc.EndAdoption()
	}

	if seen.users, err = r.readManifests(ctx, cc, seen.addons.Identities.Union(cc.Bootstrap.Identities)); err != nil {
		cc.Report(err)
		keepStall(cc)
		return nil
	}
	if seen.users.parsed {
		seen.manifests = cc.Converge(r.config.Tenants, seen.users.set)
	}
	reportReady(cc, seen)
	reportRunning(cc, seen)
	return nil
}

// mayStillTunnel is true while the tunnel is off, and an API server of an earlier spec remains.
func mayStillTunnel(cc *controllercontext.Context) bool {
	return !cc.Spec.Addons.Konnectivity.On() && slices.ContainsFunc(cc.Workload.Pods, func(p controllercontext.Pod) bool { return p.Template != cc.Template })
}

func reportReady(cc *controllercontext.Context, seen observed) {
	switch failure := cmp.Or(cc.Bootstrap.Failure, seen.addons.Failure); {
	case failure != "":
		cc.Failed(v1alpha1.ConditionAddonsReady, chain.Waiting(v1alpha1.ReasonApplyFailed, "%s", failure))
	case !cc.Bootstrap.Known || !seen.addons.Known || !seen.manifests.Known:
		// The outcome is moments away. What held before stands until then, so a restart of the operator writes nothing.
		if !cc.History().Started() {
			cc.Await(v1alpha1.ConditionAddonsReady, "the addons to be applied")
		}
		keepStall(cc)
	case seen.users.fault != nil:
		cc.Failed(v1alpha1.ConditionAddonsReady, manifestFailed(seen.users.fault.Error()))
	case seen.manifests.Guarded != "" && len(cc.Nodes.Items) == 0:
		cc.SetCondition(v1alpha1.ConditionAddonsReady, metav1.ConditionFalse, v1alpha1.ReasonNoNodes,
			"Waiting for a node, without which no webhook can be called. One guards "+seen.manifests.Guarded+", which is applied once it answers.")
	case seen.manifests.Guarded != "":
		cc.SetCondition(v1alpha1.ConditionAddonsReady, metav1.ConditionFalse, v1alpha1.ReasonWebhookUnavailable, controlloop.Sentence(seen.manifests.Failure))
	case seen.manifests.Refused:
		cc.Failed(v1alpha1.ConditionAddonsReady, manifestFailed(seen.manifests.Failure))
	case seen.manifests.Failure != "":
		cc.Failed(v1alpha1.ConditionAddonsReady, chain.Waiting(v1alpha1.ReasonApplyFailed, "%s", seen.manifests.Failure))
	case mayStillTunnel(cc) && cc.Holds(v1alpha1.ConditionAddonsReady):
		// Pruning is still to come, so the condition stays at its earlier generation.
	default:
		cc.Done(v1alpha1.ConditionAddonsReady, applied(seen))
	}
}

// applied names what was not pruned, so that nothing stays behind in silence.
func applied(seen observed) string {
	message := fmt.Sprintf("The addons and manifests are applied (objects from manifests: %d).", len(seen.users.set.Objects))
	if names := seen.manifests.HoldData; names != "" {
		message += " Kept, since data may go with them: " + names + ". To prune one, add it to spec.addons.allowPrune."
	}
	if names := strings.Trim(seen.addons.MakerUnknown+", "+seen.manifests.MakerUnknown, ", "); names != "" {
		message += " Kept, since Berth cannot tell whether it made them: " + names + ". Delete each in the tenant, or remove its label berth.dev/set."
	}
	return message
}

// keepStall reports a bad manifest again in a pass that cannot judge it.
func keepStall(cc *controllercontext.Context) {
	if last := cc.Condition(v1alpha1.ConditionAddonsReady); last.Reason == v1alpha1.ReasonManifestFailed {
		cc.Report(chain.Invalid(last.Reason, "%s", last.Message))
	}
}

func manifestFailed(cause string) error {
	return chain.Invalid(v1alpha1.ReasonManifestFailed, "%s. Nothing is pruned until that is fixed", strings.TrimRight(cause, ". "))
}
