// Package v1alpha1 holds the kinds of the berth.dev/v1alpha1 API, and the
// labels, annotations, conditions and reasons that belong to it.
//
// +kubebuilder:object:generate=true
// +groupName=berth.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "berth.dev", Version: "v1alpha1"}

// AddToScheme registers this API's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &TenantCluster{}, &TenantClusterList{}, &DataStore{}, &DataStoreList{},
		&TenantBackup{}, &TenantBackupList{}, &TenantRestore{}, &TenantRestoreList{}, &Host{}, &HostList{}, &NodePool{}, &NodePoolList{},
		&FleetRollout{}, &FleetRolloutList{}, &TenantPolicy{}, &TenantPolicyList{}, &DeletedTenant{}, &DeletedTenantList{},
		&TenantTemplate{}, &TenantTemplateList{}, &TenantPool{}, &TenantPoolList{}, &TenantClaim{}, &TenantClaimList{}, &TenantAccess{}, &TenantAccessList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
