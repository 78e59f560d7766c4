package service

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
)

// cached lists every kind in the cache, and where it differs from "Berth's own objects, in any namespace".
func cached(namespace string) map[client.Object]cache.ByObject {
	all, own := cache.ByObject{Label: labels.Everything()}, cache.ByObject{Namespaces: map[string]cache.Config{namespace: {}}}
	return map[client.Object]cache.ByObject{
		&v1alpha1.TenantCluster{}:       all,
		&v1alpha1.DeletedTenant{}:       all,
		&v1alpha1.DataStore{}:           all,
		&v1alpha1.TenantBackup{}:        all,
		&v1alpha1.TenantRestore{}:       all,
		&v1alpha1.Host{}:                all,
		&v1alpha1.NodePool{}:            all,
		&v1alpha1.FleetRollout{}:        all,
		&v1alpha1.TenantPolicy{}:        all,
		&v1alpha1.TenantTemplate{}:      all,
		&v1alpha1.TenantPool{}:          all,
		&v1alpha1.TenantClaim{}:         all,
		&v1alpha1.TenantAccess{}:        all,
		&corev1.Namespace{}:             all,
		&corev1.ResourceQuota{}:         {},
		&appsv1.StatefulSet{}:           own,
		&corev1.PersistentVolumeClaim{}: {},
		&appsv1.Deployment{}:            {},
		&corev1.Pod{}:                   {},
		&corev1.Secret{}:                {},
		&corev1.Service{}:               {},
		&corev1.ServiceAccount{}:        {},
		&rbacv1.Role{}:                  {},
		&rbacv1.RoleBinding{}:           all,
		&rbacv1.ClusterRole{}:           {},
		&rbacv1.ClusterRoleBinding{}:    {},
		&coordinationv1.Lease{}:         {},
		&networkingv1.NetworkPolicy{}:   {},
		&policyv1.PodDisruptionBudget{}: {},
	}
}

func cacheOptions(namespace string) cache.Options {
	return cache.Options{
		DefaultLabelSelector: labels.SelectorFromSet(labels.Set{owned.ManagedByLabel: owned.Manager}),
		DefaultTransform:     trim,
		ByObject:             cached(namespace),
		// A read of any other kind is an error, not the start of a new cache.
		ReaderFailOnMissingInformer: true,
	}
}

// fillCaches starts every cache with the manager, so that a standby is ready to lead, and missing rights show in /readyz.
func fillCaches(ctx context.Context, mgr manager.Manager) error {
	for kind := range cached("") {
		if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}
