// Package controlplane is the BerthControlPlane controller. chain.go lists what it does.
package controlplane

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/optional"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// New describes the controller. namespace is Berth's own.
func New(objects owned.Objects, namespace string) provider.Controller[*controlplanev1.BerthControlPlane, *controllercontext.Context] {
	ofCluster := provider.OfCluster(objects.Client, &controlplanev1.BerthControlPlaneList{})
	return provider.Controller[*controlplanev1.BerthControlPlane, *controllercontext.Context]{
		Name:       "berthcontrolplane",
		NewObject:  func() *controlplanev1.BerthControlPlane { return &controlplanev1.BerthControlPlane{} },
		NewContext: controllercontext.New,
		Resources:  resources(objects, tenantrecord.Records{Objects: objects, Namespace: namespace}),
		Summarize: func(cc *controllercontext.Context) {
			cc.Object.Status.ObservedGeneration, cc.Object.Status.ExternalManagedControlPlane = cc.Object.Generation, true
			provider.Summarize(cc.Pass, cc.Condition(v1alpha1.ConditionAvailable).Message,
				v1alpha1.ConditionOwnerFound, v1alpha1.ConditionTenantApplied, v1alpha1.ConditionAvailable, v1alpha1.ConditionSecretsReady)
		},
		Watches: []optional.Watch{
			{Kind: &clusterv1.Cluster{}, Requests: ofCluster, Filter: predicate.GenerationChangedPredicate{}},
			{Kind: &v1alpha1.TenantCluster{}, Requests: ofCluster},
			// Every change of the keys that concerns the Cluster also changes the tenant's kubeconfig.
			{Kind: &corev1.Secret{}, Requests: func(ctx context.Context, secret client.Object) []reconcile.Request {
				if owner := metav1.GetControllerOf(secret); owner != nil && owner.Kind == "TenantCluster" {
					return ofCluster(ctx, &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: secret.GetNamespace(), Name: owner.Name}})
				}
				return ofCluster(ctx, secret)
			}},
		},
	}
}
