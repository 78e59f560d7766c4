// Package tenantstate answers the questions about a tenant that the operator and the commands must answer alike.
package tenantstate

import (
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Accepted returns the last spec that passed validation, by which the tenant runs. It is nil if there is none.
func Accepted(t *v1alpha1.TenantCluster) *v1alpha1.TenantClusterSpec {
	var spec v1alpha1.TenantClusterSpec
	if stored := t.Status.AcceptedSpec; stored == nil || json.Unmarshal(stored.Raw, &spec) != nil {
		return nil
	}
	return &spec
}

// InForce returns the accepted spec, or the one that is asked for while there is none.
func InForce(t *v1alpha1.TenantCluster) *v1alpha1.TenantClusterSpec {
	if spec := Accepted(t); spec != nil {
		return spec
	}
	return Asked(t)
}

// Hibernated reports whether the tenant runs by a spec that stops its control plane. An edit that was refused does not count.
func Hibernated(t *v1alpha1.TenantCluster) bool { return InForce(t).Hibernated }

// InHibernation reports whether the control plane is stopped on request, and nobody has asked to wake it.
func InHibernation(t *v1alpha1.TenantCluster) bool {
	return t.Status.Phase == v1alpha1.TenantHibernated && Asked(t).Hibernated
}

// NamedStore returns the DataStore that the spec asks for, as its name is stored, or "".
func NamedStore(t *v1alpha1.TenantCluster) string {
	return strings.ToLower(strings.TrimSpace(Asked(t).DataStore.Name))
}

// Ready reports whether a tenant exists, and its control plane serves.
func Ready(t *v1alpha1.TenantCluster) bool {
	return t != nil && meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionReady)
}

// Serves returns where the data is that a [Ready] tenant serves. For any other it is the zero value.
func Serves(t *v1alpha1.TenantCluster) v1alpha1.Placement {
	if !Ready(t) {
		return v1alpha1.Placement{}
	}
	return t.Status.DataStore
}
