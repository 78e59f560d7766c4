// Package tenant reads facts out of a TenantCluster.
package tenant

import (
	"cmp"
	"net"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// Ready returns the Ready condition.
func Ready(t *v1alpha1.TenantCluster) metav1.Condition {
	return tenantstate.Condition(t, v1alpha1.ConditionReady)
}

// Why returns a condition's message, safe to print and never empty.
func Why(t *v1alpha1.TenantCluster, kind string) string {
	return cmp.Or(terminal.Line(tenantstate.Condition(t, kind).Message), "Berth's operator has not reported on it")
}

// WantedVersion returns spec.version, or the newer one that a rollout has set, in the form that the status uses.
func WantedVersion(t *v1alpha1.TenantCluster) string {
	if wanted, whole := kubeversion.Whole(tenantstate.Target(t)); whole {
		return wanted
	}
	return tenantstate.AskedVersion(t)
}

// NextVersion returns the version that the control plane is moving to now, or "" while it stays.
func NextVersion(t *v1alpha1.TenantCluster) string {
	if t.Status.Version == "" || t.Status.StepVersion == t.Status.Version {
		return ""
	}
	return t.Status.StepVersion
}

// Seen reports whether the operator has written any status.
func Seen(t *v1alpha1.TenantCluster) bool {
	return t.Status.ObservedGeneration > 0 || len(t.Status.Conditions) > 0
}

// Current reports whether the status describes the present spec.
func Current(t *v1alpha1.TenantCluster) bool {
	return t.Status.ObservedGeneration == t.Generation
}

// Stall returns the reason for which the tenant is Stalled, or "".
func Stall(t *v1alpha1.TenantCluster) string {
	if stalled := tenantstate.Condition(t, v1alpha1.ConditionStalled); stalled.Status == metav1.ConditionTrue {
		return stalled.Reason
	}
	return ""
}

// URL returns the advertised address, or "" while there is none.
func URL(t *v1alpha1.TenantCluster) string {
	endpoint := t.Status.Endpoint
	if endpoint.Host == "" || endpoint.Port == 0 {
		return ""
	}
	return "https://" + net.JoinHostPort(endpoint.Host, strconv.Itoa(int(endpoint.Port)))
}

// Claim names the TenantClaim that has a tenant, or returns "".
func Claim(t metav1.Object) string {
	if owner := metav1.GetControllerOfNoCopy(t); owner != nil && owner.Kind == "TenantClaim" {
		return owner.Name
	}
	return ""
}
