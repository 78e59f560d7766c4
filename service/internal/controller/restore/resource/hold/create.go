package hold

import (
	"context"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
)

// EnsureCreated lets the copy run only while no API server does. Each restored object so gets a resourceVersion
// above all that clients have seen, and their watches end with "too old" and list again.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Backup == nil {
		return nil
	}
	if cc.Planned != nil {
		if err := r.config.Records.Save(ctx, cc.Planned); err != nil {
			return err
		}
		cc.Record = cc.Planned
	}
	workload, err := r.observe(ctx, cc)
	if err != nil {
		return err
	}
	if err := stopped(cc, workload); err != nil {
		r.config.Copies.Stop(cc.Name())
		return err
	}
	return cc.Enter(ctx, v1alpha1.RestoreCopying)
}

func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) (workload, error) {
	options := []client.ListOption{client.InNamespace(cc.Object.Namespace), client.MatchingLabels{v1alpha1.TenantIDLabel: cc.Record.ID}}
	var deployments appsv1.DeploymentList
	if err := r.config.Objects.Client.List(ctx, &deployments, options...); err != nil {
		return workload{}, microerror.Mask(err)
	}
	var pods corev1.PodList
	if err := r.config.Objects.Client.List(ctx, &pods, options...); err != nil {
		return workload{}, microerror.Mask(err)
	}
	return workloadOf(deployments.Items, pods.Items, cc.Now), nil
}

// stopped returns what there is still to wait for.
func stopped(cc *controllercontext.Context, w workload) error {
	name := cc.TenantName().Name
	if tenant := cc.Tenant; tenant != nil {
		obeys := tenantstate.Condition(tenant, v1alpha1.ConditionReady).Reason == v1alpha1.ReasonRestoring && !w.wanted
		switch {
		case cc.TenantLeaving():
			return chain.Waiting(v1alpha1.ReasonRunning, "waiting for TenantCluster %s, which is being deleted, to go", name)
		case !obeys && meta.IsStatusConditionTrue(tenant.Status.Conditions, v1alpha1.ConditionPaused):
			return cc.Stall(chain.ReasonPaused, "TenantCluster %s is paused, so it does not stop; run berth resume %[1]s, or delete this restore", name)
		case !obeys:
			return chain.Waiting(v1alpha1.ReasonRunning, "waiting for TenantCluster %s to stop", name)
		}
	}
	if w.pods == 0 {
		return nil
	}
	if w.grace > 0 {
		cc.RequeueAfter(w.grace)
	}
	return chain.Waiting(v1alpha1.ReasonRunning, "waiting for the control plane pods of %s to stop (%d left)", name, w.pods)
}

// EnsureDeleted does nothing: rollback or handover releases the hold.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
