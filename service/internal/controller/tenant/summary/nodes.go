package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

// nodesKnown is false once the API has stopped answering, whatever was last seen.
func nodesKnown(cc *controllercontext.Context) bool {
	return cc.Nodes.Known && cc.Holds(v1alpha1.ConditionKubeconfigReady)
}

// writeNodes sets status.nodes, NodesReady and Upgradeable. Where the Nodes cannot be listed, it also withdraws AddonsRunning.
func writeNodes(cc *controllercontext.Context) {
	status := &cc.Object.Status
	if !nodesKnown(cc) {
		serving := cc.Holds(v1alpha1.ConditionKubeconfigReady)
		if serving && cc.Nodes.Failure == "" {
			return // The first answer is on its way, so what held before stands.
		}
		status.Nodes = nil
		if meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionAddonsRunning) != nil {
			cc.SetCondition(v1alpha1.ConditionAddonsRunning, metav1.ConditionUnknown, v1alpha1.ReasonAPIUnreachable, "The addons' pods cannot be listed.")
		}
		for _, conditionType := range []string{v1alpha1.ConditionNodesReady, v1alpha1.ConditionUpgradeable} {
			reason := v1alpha1.ReasonAPIUnreachable
			if !cc.History().Started() {
				reason = v1alpha1.ReasonProvisioning
			}
			cc.SetCondition(conditionType, metav1.ConditionUnknown, reason, "The Nodes cannot be listed: "+cmp.Or(cc.Nodes.Failure, "the API server does not serve")+".")
		}
		return
	}

	status.Nodes = &v1alpha1.NodesStatus{Total: int32(len(cc.Nodes.Items))}
	versions := sets.New[string]()
	for _, node := range cc.Nodes.Items {
		if versions.Insert(node.Version); node.Ready {
			status.Nodes.Ready++
		}
	}
	sorted := slices.SortedFunc(maps.Keys(versions.Delete("")), kubeversion.Compare)
	status.Nodes.Versions = sorted[:min(len(sorted), lifecycle.MaxEntries)]

	counts := fmt.Sprintf("%d of %d nodes are Ready.", status.Nodes.Ready, status.Nodes.Total)
	if unready := cc.Nodes.Names(func(n tenantapi.Node) bool { return !n.Ready }); unready != "" {
		cc.SetCondition(v1alpha1.ConditionNodesReady, metav1.ConditionFalse, v1alpha1.ReasonNodesNotReady,
			counts+" Check the kubelet and the CNI on "+unready+".")
	} else if status.Nodes.Total == 0 {
		cc.SetCondition(v1alpha1.ConditionNodesReady, metav1.ConditionFalse, v1alpha1.ReasonNoNodes,
			"No node has joined. "+cmp.Or(shortPool(cc).Message, "Add a NodePool, or see berth join-command."))
	} else if blind := unjudged(cc); !blind.None() {
		cc.SetCondition(v1alpha1.ConditionNodesReady, metav1.ConditionUnknown, blind.Reason, blind.Message)
	} else {
		cc.Done(v1alpha1.ConditionNodesReady, counts)
	}

	next := kubeversion.Minor(status.StepVersion) + 1
	if old := cc.Nodes.Names(func(n tenantapi.Node) bool { return !kubeversion.Supports(next, n.Version) }); old != "" {
		cc.SetCondition(v1alpha1.ConditionUpgradeable, metav1.ConditionFalse, v1alpha1.ReasonKubeletSkew,
			fmt.Sprintf("Kubernetes v1.%d needs kubelets of v1.%d or newer. Upgrade or remove %s.", next, next-kubeversion.MaxKubeletSkew, old))
	} else if silent := cc.Nodes.Names(func(n tenantapi.Node) bool { return n.Version == "" }); silent != "" {
		cc.SetCondition(v1alpha1.ConditionUpgradeable, metav1.ConditionUnknown, v1alpha1.ReasonUnknownVersion, "No kubelet version is reported by "+silent+".")
	} else {
		cc.Done(v1alpha1.ConditionUpgradeable, fmt.Sprintf("Every kubelet would be supported by v1.%d.", next))
	}
}

// unjudged says why a Node that has died would still show as Ready.
func unjudged(cc *controllercontext.Context) controlloop.Cause {
	const effect = ", so a lost node would still show as Ready."
	switch {
	case cc.Spec != nil && key.Disables(cc.Spec, "nodelifecycle", "node-lifecycle-controller"):
		return controlloop.Cause{Reason: v1alpha1.ReasonControllerDisabled, Message: "The spec turns off the node lifecycle controller" + effect}
	case cc.Condition(v1alpha1.ConditionControllersActive).Reason == v1alpha1.ReasonControllersInactive:
		return controlloop.Cause{Reason: v1alpha1.ReasonControllersInactive, Message: "The controllers do not act" + effect}
	default:
		return controlloop.Cause{}
	}
}

// lagging names the nodes that do not run a version, or returns "".
func lagging(cc *controllercontext.Context, version string) string {
	return cc.Nodes.Names(func(n tenantapi.Node) bool { return n.Version != "" && n.Version != version })
}
