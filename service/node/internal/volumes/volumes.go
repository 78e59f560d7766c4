// Package volumes provisions a tenant's volumes as folders of a node's disk.
package volumes

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/nodeprotocol"
)

// The annotations by which Kubernetes and a provisioner speak.
const (
	provisionerAnnotation  = "volume.kubernetes.io/storage-provisioner"
	selectedNodeAnnotation = "volume.kubernetes.io/selected-node"
	provisionedAnnotation  = "pv.kubernetes.io/provisioned-by"
)

// Provisioner makes the volumes of the claims that the scheduler has given to one node.
type Provisioner struct {
	Node, Dir string
	Client    kubernetes.Interface
	Events    record.EventRecorder
}

// Sync makes the volumes that claims wait for, and erases those that are released. It erases no folder but on the word of its volume.
func (p Provisioner) Sync(ctx context.Context, claims []*corev1.PersistentVolumeClaim, volumes []*corev1.PersistentVolume,
	classes []*storagev1.StorageClass,
) (err error) {
	made := sets.New[string]()
	for _, volume := range volumes {
		if made.Insert(volume.Name); p.erasable(volume) {
			err = errors.Join(err, p.erase(ctx, volume))
		}
	}
	for _, claim := range claims {
		class := slices.IndexFunc(classes, func(c *storagev1.StorageClass) bool { return c.Name == ptr.Deref(claim.Spec.StorageClassName, "") })
		if !p.awaited(claim) || class < 0 || made.Has(nameFor(claim)) {
			continue
		}
		failure := unsupported(claim.Spec)
		if failure == nil {
			failure = p.create(ctx, p.volumeFor(claim, classes[class]))
		}
		if failure != nil {
			p.Events.Event(claim, corev1.EventTypeWarning, "ProvisioningFailed", failure.Error())
		}
	}
	return err
}

func nameFor(claim *corev1.PersistentVolumeClaim) string { return "pvc-" + string(claim.UID) }

func (p Provisioner) awaited(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil &&
		claim.Annotations[provisionerAnnotation] == nodeprotocol.Provisioner && claim.Annotations[selectedNodeAnnotation] == p.Node
}

// unsupported refuses a claim that an empty folder of one node would not satisfy.
func unsupported(spec corev1.PersistentVolumeClaimSpec) error {
	switch {
	case spec.DataSource != nil || spec.DataSourceRef != nil:
		return errors.New("a volume on a node's disk starts empty; leave out dataSource, or use another StorageClass")
	case ptr.Deref(spec.VolumeMode, corev1.PersistentVolumeFilesystem) != corev1.PersistentVolumeFilesystem:
		return errors.New("a volume on a node's disk is a folder; leave out volumeMode, or use another StorageClass")
	case spec.Selector != nil:
		return errors.New("a new volume has no labels to select; leave out selector")
	case slices.Contains(spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(spec.AccessModes, corev1.ReadOnlyMany):
		return errors.New("a volume on a node's disk serves only that node; ask for ReadWriteOnce, or use another StorageClass")
	}
	return nil
}

// volumeFor is a local volume, so a pod whose folder is lost fails to start, where one of type hostPath would find it empty.
func (p Provisioner) volumeFor(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) *corev1.PersistentVolume {
	name := nameFor(claim)
	return &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{provisionedAnnotation: nodeprotocol.Provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:    corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes: claim.Spec.AccessModes,
			ClaimRef: &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name,
				UID: claim.UID},
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			PersistentVolumeSource:        corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: filepath.Join(p.Dir, name)}},
			NodeAffinity:                  p.affinity(),
		},
	}
}

func (p Provisioner) affinity() *corev1.VolumeNodeAffinity {
	here := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{p.Node}}
	return &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{here}}},
	}}
}

// create lets a pod of any user write to the folder. Only root gets into the folder above.
func (p Provisioner) create(ctx context.Context, volume *corev1.PersistentVolume) error {
	path := volume.Spec.Local.Path
	if err := errors.Join(os.MkdirAll(path, 0o700), os.Chmod(path, 0o777)); err != nil {
		return err
	}
	_, err := p.Client.CoreV1().PersistentVolumes().Create(ctx, volume, metav1.CreateOptions{})
	return client.IgnoreAlreadyExists(err)
}

func (p Provisioner) erasable(volume *corev1.PersistentVolume) bool {
	spec := volume.Spec
	return volume.Status.Phase == corev1.VolumeReleased && spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete &&
		volume.Annotations[provisionedAnnotation] == nodeprotocol.Provisioner && equality.Semantic.DeepEqual(spec.NodeAffinity, p.affinity()) &&
		spec.Local != nil && spec.Local.Path == filepath.Join(p.Dir, volume.Name)
}

func (p Provisioner) erase(ctx context.Context, volume *corev1.PersistentVolume) error {
	if err := os.RemoveAll(volume.Spec.Local.Path); err != nil {
		return err
	}
	return client.IgnoreNotFound(p.Client.CoreV1().PersistentVolumes().Delete(ctx, volume.Name, *metav1.NewPreconditionDeleteOptions(string(volume.UID))))
}
