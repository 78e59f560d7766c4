package tenantcluster

import (
	"context"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
)

// EnsureCreated does not wait for the infrastructure, since some providers wait for the endpoint.
// A spec that cannot be applied is only reported, so that the tenant is still mirrored.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	cluster, err := provider.OwningCluster(ctx, r.config.Objects.Client, cc.Pass, "spec.controlPlaneRef")
	if err != nil {
		return err
	}
	if err = r.apply(ctx, cc, cluster); apierrors.IsInvalid(err) {
		err = chain.Invalid(v1alpha1.ReasonValidationFailed, "%w. Its spec.network is the Cluster's spec.clusterNetwork", err)
	}
	cc.Unapplied = err
	cc.Report(provider.Settle(cc.Pass, v1alpha1.ConditionTenantApplied, "TenantCluster "+cluster.Name+" has this spec.", err))
	return nil
}

func (r *Resource) apply(ctx context.Context, cc *controllercontext.Context, cluster *clusterv1.Cluster) error {
	live := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.Name}}
	found, err := r.config.Objects.Find(ctx, live)
	switch {
	case err != nil:
		return err
	case !found:
		return r.create(ctx, cc, desired(cc, cc.Object.Spec, cluster, live))
	case cc.Owner().Controls(live):
		cc.Tenant = live
		return r.update(ctx, cc, live, desired(cc, cc.Object.Spec, cluster, live))
	case metav1.GetControllerOf(live) != nil || live.Labels[clusterv1.ClusterNameLabel] != cluster.Name || live.DeletionTimestamp != nil:
		return chain.Invalid(v1alpha1.ReasonNameTaken, "TenantCluster %s exists and is not this control plane's; rename the Cluster, "+
			"or hand the tenant over with the label %s=%s", live.Name, clusterv1.ClusterNameLabel, live.Name)
	case kubeversion.Compare(cc.Object.Spec.Version, tenantstate.Target(live)) < 0:
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "TenantCluster %s is at %s; set spec.version to that, and it is taken over", live.Name,
			tenantstate.Target(live))
	default:
		return r.takeOver(ctx, cc, cluster, live)
	}
}

func (r *Resource) update(ctx context.Context, cc *controllercontext.Context, live, next *v1alpha1.TenantCluster) error {
	if equality.Semantic.DeepEqual(live, next) {
		return nil
	}
	if err := r.config.Objects.Client.Patch(ctx, next, client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{})); err != nil {
		return microerror.Mask(err)
	}
	cc.Tenant = next
	return nil
}

// create never puts an empty cluster in the place of one that has served.
func (r *Resource) create(ctx context.Context, cc *controllercontext.Context, tenant *v1alpha1.TenantCluster) error {
	if cc.Object.Status.Initialization.ControlPlaneInitialized {
		if record, err := r.config.Records.Get(ctx, client.ObjectKeyFromObject(tenant)); err != nil {
			return err
		} else if record == nil || record.Hold != nil {
			return chain.Invalid(v1alpha1.ReasonDataLost, "TenantCluster %s was deleted; bring it back with berth undelete %[1]s, "+
				"or restore it from a backup and label it %[2]s=%[1]s, or delete the Cluster", tenant.Name, clusterv1.ClusterNameLabel)
		}
	}
	if err := r.config.Objects.Client.Create(ctx, tenant); err != nil {
		return microerror.Mask(err)
	}
	cc.Tenant = tenant
	return nil
}
