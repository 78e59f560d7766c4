// Package accesstest holds the sample objects of the tests of the TenantAccess controller.
package accesstest

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/poolplan/poolplantest"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Access is "ann", for an hour, on [Tenant].
func Access(edits ...func(*v1alpha1.TenantAccess)) *v1alpha1.TenantAccess {
	access := &v1alpha1.TenantAccess{ObjectMeta: poolplantest.Named("ann"), Spec: v1alpha1.TenantAccessSpec{
		ClusterName: "claimed", User: "ann", Groups: []v1alpha1.AccessName{"readers"}, ClusterRole: "view", TTL: &metav1.Duration{Duration: time.Hour},
	}}
	for _, edit := range edits {
		edit(access)
	}
	return access
}

// Deleted is an edit for [Access].
func Deleted(access *v1alpha1.TenantAccess) {
	access.DeletionTimestamp, access.Finalizers = new(metav1.NewTime(poolplantest.Now)), []string{"berth.dev/access"}
}

// Tenant is "claimed", with an address.
func Tenant() *v1alpha1.TenantCluster {
	tenant := poolplantest.Tenant("claimed")
	tenant.Status.ID, tenant.Status.Endpoint = "abcdefghijkl", v1alpha1.EndpointStatus{Host: "api.example.com", Port: 443}
	return tenant
}

// Record is that tenant's, without keys.
func Record() *tenantrecord.Record {
	record := &tenantrecord.Record{}
	record.Namespace, record.Name, record.ID, record.Keys = "team", "claimed", Tenant().Status.ID, pki.Bundle{}
	return record
}

// Pod is a ready one of its control plane.
func Pod(name, address string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: poolplantest.Named(name)}
	pod.Labels = podspec.ControlPlaneOf(Tenant().Status.ID)
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: address,
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	return pod
}
