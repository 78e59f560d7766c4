// Package nodedisk describes the PersistentVolumeClaim of a node that is a pod or a microVM.
// A disk holds its tenant's volumes. So it has no owner reference, and is kept for a time when its node is released.
package nodedisk

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/workers/poolkey"
)

const (
	nodeAnnotation   = "berth.dev/node-name"
	tenantAnnotation = "berth.dev/tenant-name"
	// KeptAnnotation is on a disk that no node uses. It is a time in RFC 3339, or [UntilErased].
	KeptAnnotation = "berth.dev/kept-until"
	// UntilErased keeps a disk for as long as its tenant lives or can come back.
	UntilErased = "erased"
)

// InUse is the metadata of the disk of a pool's node.
func InUse(pool *v1alpha1.NodePool, node v1alpha1.PoolNode) metav1.ObjectMeta {
	owner := owned.Owner{Label: v1alpha1.TenantIDLabel, ID: node.Claim.TenantID}
	return metav1.ObjectMeta{
		Namespace:   pool.Namespace,
		Name:        node.ObjectName,
		Labels:      owner.Labels(map[string]string{v1alpha1.NodeKindLabel: poolkey.NodeKind(pool)}),
		Annotations: map[string]string{nodeAnnotation: node.Claim.NodeName, tenantAnnotation: poolkey.Tenant(pool).Name},
	}
}

// Node returns the name of the Node that a disk is or was for. It is "" for any other claim.
func Node(disk metav1.Object) string {
	if disk.GetLabels()[owned.ManagedByLabel] != owned.Manager {
		return ""
	}
	return disk.GetAnnotations()[nodeAnnotation]
}

// Tenant returns the name and ID of the tenant whose volumes a disk holds.
func Tenant(disk metav1.Object) (name types.NamespacedName, id string) {
	return types.NamespacedName{Namespace: disk.GetNamespace(), Name: disk.GetAnnotations()[tenantAnnotation]}, disk.GetLabels()[v1alpha1.TenantIDLabel]
}

// Kept reports whether a claim is a disk that no node uses, and that is not being deleted.
func Kept(disk metav1.Object) bool {
	return Node(disk) != "" && disk.GetAnnotations()[KeptAnnotation] != "" && disk.GetDeletionTimestamp() == nil
}

// Mark gives a disk metadata from [InUse], and a value of [KeptAnnotation] or none. It fails with a conflict if the disk has changed.
func Mark(ctx context.Context, writer client.Writer, disk *corev1.PersistentVolumeClaim, inUse metav1.ObjectMeta, kept string) error {
	next := disk.DeepCopy()
	next.Labels, next.Annotations = labels.Merge(disk.Labels, inUse.Labels), labels.Merge(disk.Annotations, inUse.Annotations)
	if next.Annotations[KeptAnnotation] = kept; kept == "" {
		delete(next.Annotations, KeptAnnotation)
	}
	if equality.Semantic.DeepEqual(disk.ObjectMeta, next.ObjectMeta) {
		return nil
	}
	return microerror.Mask(writer.Patch(ctx, next, client.MergeFromWithOptions(disk, client.MergeFromWithOptimisticLock{})))
}

// Blank reports whether a disk holds no data: it has never had a volume, and is to be filled from none.
func Blank(disk *corev1.PersistentVolumeClaim) bool {
	spec := disk.Spec
	return spec.VolumeName == "" && spec.DataSource == nil && spec.DataSourceRef == nil && spec.Selector == nil
}
