package addons

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenantapi"
)

// reportRunning sets AddonsRunning, which is absent while there is no node or no workload to judge.
func reportRunning(cc *controllercontext.Context, seen observed) {
	set := func(status metav1.ConditionStatus, reason, message string) {
		cc.SetCondition(v1alpha1.ConditionAddonsRunning, status, reason, strings.TrimRight(message, ". ")+".")
	}
	workloads := slices.DeleteFunc(slices.Concat(seen.own.Objects, seen.users.set.Objects), func(o tenantapi.Object) bool { return !o.IsWorkload() })
	const unseen = "The workloads cannot all be checked, since some objects are not applied; AddonsReady says why"

	switch worst := seen.addons.Shortfall.Worse(seen.manifests.Shortfall); {
	case !cc.Nodes.Known:
	case len(cc.Nodes.Items) == 0:
		meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionAddonsRunning)
	case !seen.addons.Known || !seen.manifests.Known:
	case worst.Severity > tenantapi.Starting:
		set(metav1.ConditionFalse, v1alpha1.ReasonUnavailablePods, worst.Message)
	case worst.Severity == tenantapi.Starting:
		set(metav1.ConditionFalse, v1alpha1.ReasonRollingOut, worst.Message)
	case seen.agentMissing:
		set(metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint, "The tunnel has no address yet, so its agent does not run")
	case seen.users.fault != nil || seen.manifests.Refused && seen.manifests.Guarded == "":
		set(metav1.ConditionUnknown, v1alpha1.ReasonManifestFailed, unseen)
	case seen.addons.Failure != "" || seen.manifests.Failure != "":
		set(metav1.ConditionUnknown, v1alpha1.ReasonApplyFailed, unseen)
	case len(workloads) == 0:
		meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionAddonsRunning)
	default:
		cc.Done(v1alpha1.ConditionAddonsRunning, fmt.Sprintf("Each of the %d workloads of the addons and manifests has all its pods available.", len(workloads)))
	}
}
