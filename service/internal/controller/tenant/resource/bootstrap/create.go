package bootstrap

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

// EnsureCreated sets Joinable and KubeletsVerified, and leaves AddonsReady to addons.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	addresses, port := apiAddresses(cc)
	if cc.Connected {
		// While the host does not resolve, pods are better off with the old endpoints than with none.
		set := tenantapi.Set{Name: "bootstrap", Builtin: true, Incomplete: len(addresses) == 0}
		if err := set.Add(slices.Concat(configMaps(cc), permissions(), endpoints(addresses, port))...); err != nil {
			return err
		}
		cc.Bootstrap = cc.Converge(r.config.Tenants, set)
	}
	reportJoinable(cc, len(addresses) > 0)
	reportKubelets(cc)
	return nil
}

func reportJoinable(cc *controllercontext.Context, hasEndpoints bool) {
	set := func(status metav1.ConditionStatus, reason, message string) {
		cc.SetCondition(v1alpha1.ConditionJoinable, status, reason, message)
	}
	switch address := cc.Object.Status.Endpoint; {
	case !cc.EndpointReady:
		set(metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint, "The tenant has no address yet.")
	case address.Type == v1alpha1.EndpointClusterIP && address.Source != v1alpha1.HostFromSpec:
		set(metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint,
			"A cluster IP can be reached only inside the management cluster. For machines outside, set spec.endpoint.type to NodePort or LoadBalancer.")
	case key.Disables(cc.Spec, "csrsigning", "certificatesigningrequest-signing-controller", "csrapproving", "certificatesigningrequest-approving-controller"):
		set(metav1.ConditionFalse, v1alpha1.ReasonControllerDisabled,
			"The controller manager's flag controllers turns off the approving or signing of certificates, so no kubelet gets one.")
	case !cc.Connected:
		cc.Unconnected(v1alpha1.ConditionJoinable)
	case !cc.Bootstrap.Known:
	case cc.Bootstrap.Failure != "":
		set(metav1.ConditionFalse, v1alpha1.ReasonApplyFailed, controlloop.Sentence(cc.Bootstrap.Failure))
	case !hasEndpoints:
		set(metav1.ConditionFalse, v1alpha1.ReasonHostUnusable, fmt.Sprintf(
			"For the operator, %s gives no address that pods could use for kubernetes.default. It must not be loopback, and must be of the family of %s. "+
				"Fix DNS, or set spec.endpoint.host.",
			address.Host, cc.Spec.Network.ServiceCIDRs[0]))
	case cc.EndpointFault != "":
		set(metav1.ConditionUnknown, v1alpha1.ReasonEndpointUnreachable, fmt.Sprintf(
			"The operator cannot use %s: %s. All else is in place, so a machine can join if it reaches that address.", key.URL(cc.Object), cc.EndpointFault))
	case address.Source == v1alpha1.HostFromNode:
		set(metav1.ConditionTrue, v1alpha1.ReasonNodeAddress, fmt.Sprintf(
			"%s is one management node's own address, and is lost with that node. Set spec.endpoint.host to a name that outlives it.", address.Host))
	default:
		set(metav1.ConditionTrue, v1alpha1.ReasonAvailable, "Machines can join at "+key.URL(cc.Object)+".")
	}
}

// EnsureDeleted does nothing: its objects go or stay with the tenant's data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
