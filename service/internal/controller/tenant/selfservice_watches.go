package tenant

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// watchSelfService starts a pass for a change of a tenant's template, of its accesses, or of where its labels matter.
func watchSelfService(b *builder.Builder, tenants client.Reader, costLabels []string) {
	b.Watches(&v1alpha1.TenantTemplate{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, template client.Object) []reconcile.Request {
		return controlloop.Matching(ctx, tenants, &v1alpha1.TenantClusterList{}, func(t *v1alpha1.TenantCluster) bool {
			has := t.Status.Template != nil && t.Status.Template.Name == t.Spec.TemplateName
			return t.Spec.TemplateName == template.GetName() && (!has || !lifecycle.Of(&t.Status).Started())
		})
	}), builder.WithPredicates(predicate.GenerationChangedPredicate{}))

	b.Watches(&v1alpha1.TenantAccess{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, access client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: access.GetNamespace(), Name: access.(*v1alpha1.TenantAccess).Spec.ClusterName}}}
	}))

	b.Watches(&v1alpha1.TenantCluster{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(predicate.LabelChangedPredicate{}))
	if len(costLabels) > 0 {
		b.Watches(&corev1.PersistentVolumeClaim{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, disk client.Object) []reconcile.Request {
			return ownerOf(ctx, tenants, disk)
		}), builder.WithPredicates(predicate.LabelChangedPredicate{}))
	}
}
