// Package clusterprofile keeps a ClusterProfile for each tenant, where that kind is installed. It is no chain, as it has
// no object of its own: a profile repeats a tenant's status once that is written, and goes with its owner.
package clusterprofile

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	inventoryv1 "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/optional"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

type reconciler struct {
	objects owned.Objects
	records tenantrecord.Records
}

// Setup has the profiles kept while their CRD exists. namespace is Berth's own.
func Setup(mgr manager.Manager, objects owned.Objects, namespace string) error {
	kinds := &optional.Kinds{
		CRD: "clusterprofiles.multicluster.x-k8s.io", Objects: []client.Object{&inventoryv1.ClusterProfile{}},
		Selector: labels.SelectorFromSet(labels.Set{owned.ManagedByLabel: owned.Manager}),
	}
	r := reconciler{objects: kinds.Route(objects), records: tenantrecord.Records{Objects: objects, Namespace: namespace}}
	kinds.Control(mgr, "clusterprofile", controlloop.Options(2), r,
		optional.Watch{Kind: &v1alpha1.TenantCluster{}, Requests: optional.Self}, optional.Watch{Kind: &inventoryv1.ClusterProfile{}, Requests: optional.Self})
	return kinds.Setup(mgr)
}

// Reconcile writes nothing while the profile agrees with its tenant.
func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	switch err := r.keep(ctx, request.NamespacedName); {
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case err != nil && chain.Classify(err).Class != chain.ClassTransient:
		log.FromContext(ctx).V(1).Info("a tenant has no ClusterProfile", "cause", err.Error())
		return reconcile.Result{RequeueAfter: time.Minute}, nil
	default:
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
}

func (r reconciler) keep(ctx context.Context, name types.NamespacedName) error {
	tenant := &v1alpha1.TenantCluster{}
	if err := r.objects.Client.Get(ctx, name, tenant); err != nil || tenant.Status.ID == "" {
		return microerror.Mask(err)
	}
	owner := owned.Owner{
		Label: v1alpha1.TenantIDLabel, ID: tenant.Status.ID, Reference: metav1.NewControllerRef(tenant, v1alpha1.GroupVersion.WithKind("TenantCluster")),
	}
	live := &inventoryv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}
	if tenant.DeletionTimestamp != nil {
		return r.objects.Delete(ctx, owner, live)
	}
	if err := owned.Apply(ctx, r.objects, owner, profile(tenant), dropStale); err != nil {
		return err
	}
	if found, err := r.objects.Find(ctx, live); !found {
		return err
	}
	// Without keys, the profile only lacks the CA.
	var authority []byte
	if record, err := r.records.Get(ctx, name); err != nil && chain.Classify(err).Class == chain.ClassTransient {
		return err
	} else if record != nil {
		authority = keyring.RootCAs(record.Keys)
	}
	next := live.DeepCopy()
	if describe(&next.Status, tenant, authority); equality.Semantic.DeepEqual(live, next) {
		return nil
	}
	return microerror.Mask(r.objects.Client.Status().Patch(ctx, next, client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{})))
}
