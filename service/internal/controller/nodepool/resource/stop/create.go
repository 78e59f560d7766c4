package stop

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/workers/nodedisk"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated needs no valid spec and no tenant that answers.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	if !cc.RunsNodes() || cc.NamespaceDeleted {
		return nil
	}
	owner := poolkey.Objects(cc.Object)
	if check := cc.Workloads[nodespec.ImageCheckName(cc.Object)].Deployment; check != nil && cc.Resting() {
		if err := r.config.Objects.Delete(ctx, owner, check); err != nil {
			return err
		}
	}
	for _, node := range cc.Object.Status.Nodes {
		named := cc.Named(node)
		switch {
		case node.Claim.Step.Resets():
			if err = r.keepDisk(ctx, cc, node); err == nil {
				err = r.config.Objects.Delete(ctx, owner, &appsv1.Deployment{ObjectMeta: named}, &corev1.Secret{ObjectMeta: named})
			}
		case cc.Resting():
			err = r.config.Objects.Stop(ctx, owner, named)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepDisk keeps a deleted tenant's disk for as long as that tenant, and any other for the grace period.
func (r *Resource) keepDisk(ctx context.Context, cc *controllercontext.Context, node v1alpha1.PoolNode) error {
	disk := &corev1.PersistentVolumeClaim{ObjectMeta: cc.Named(node)}
	if found, err := r.config.Objects.Find(ctx, disk); !found || nodedisk.Node(disk) != node.Claim.NodeName || nodedisk.Kept(disk) {
		return err
	}
	until := nodedisk.UntilErased
	if cc.Tenant != nil && cc.Tenant.Status.ID == node.Claim.TenantID {
		until = node.Claim.Since.Add(r.config.GracePeriod).UTC().Format(time.RFC3339)
	}
	return nodedisk.Mark(ctx, r.config.Objects.Client, disk, nodedisk.InUse(cc.Object, node), until)
}

// EnsureDeleted is the same work.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	return r.EnsureCreated(ctx, cc)
}
