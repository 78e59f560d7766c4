package disks

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/workers/nodedisk"
)

// requestAnnotation holds the size and class that the pool asked for. The claim's own class may be the cluster's default.
const requestAnnotation = "berth.dev/disk-request"

func request(spec v1alpha1.NodePoolSpec) string {
	size := nodespec.VolumeSize(spec)
	return size.String() + "/" + nodespec.Disk(spec).StorageClassName
}

// EnsureCreated makes a disk, or takes up one that was kept. Only a blank one is made anew when the pool asks for another size or class.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	for _, m := range cc.Running() {
		inUse := nodedisk.InUse(cc.Object, *cc.NodeOf(m.Host))
		disk := &corev1.PersistentVolumeClaim{ObjectMeta: cc.Named(*cc.NodeOf(m.Host))}
		found, err := r.config.Objects.Find(ctx, disk)
		switch {
		case err != nil:
		case !found:
			err = r.create(ctx, cc, desired(cc.Object.Spec, inUse))
		case nodedisk.Node(disk) != m.Name:
			err = chain.Invalid(v1alpha1.ReasonNameTaken, "PersistentVolumeClaim %s exists and is not this node's disk; delete it", disk.Name)
		case nodedisk.Blank(disk) && disk.DeletionTimestamp == nil && disk.Annotations[requestAnnotation] != request(cc.Object.Spec):
			err = microerror.Mask(r.config.Objects.Client.Delete(ctx, disk, client.Preconditions{UID: &disk.UID, ResourceVersion: &disk.ResourceVersion}))
		default:
			err = nodedisk.Mark(ctx, r.config.Objects.Client, disk, inUse, "")
		}
		cc.Report(err)
	}
	return nil
}

// quotaRetry is needed since a quota's change starts no pass.
const quotaRetry = 15 * time.Second

func (r *Resource) create(ctx context.Context, cc *controllercontext.Context, disk *corev1.PersistentVolumeClaim) error {
	err := r.config.Objects.Client.Create(ctx, disk, client.FieldOwner(owned.Manager))
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		cc.RequeueAfter(quotaRetry)
		return chain.Invalid(v1alpha1.ReasonVolumePending, "the management cluster refuses a node's disk: %w", err)
	}
	return microerror.Mask(err)
}

func desired(spec v1alpha1.NodePoolSpec, meta metav1.ObjectMeta) *corev1.PersistentVolumeClaim {
	disk := &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: nodespec.VolumeSize(spec)}},
	}}
	metav1.SetMetaDataAnnotation(&disk.ObjectMeta, requestAnnotation, request(spec))
	if class := nodespec.Disk(spec).StorageClassName; class != "" {
		disk.Spec.StorageClassName = &class
	}
	return disk
}

// EnsureDeleted does nothing: stop keeps the disks of released nodes, and the controller disk erases them.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
