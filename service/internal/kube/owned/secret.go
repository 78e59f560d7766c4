package owned

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// EditSecret lets edit change a Secret's data, which may be none yet, and stores the result unless another write came between.
func (o Objects) EditSecret(ctx context.Context, owner Owner, name metav1.ObjectMeta, edit func(map[string][]byte) error) (map[string][]byte, error) {
	read := &corev1.Secret{ObjectMeta: name}
	if _, err := o.Find(ctx, read); err != nil {
		return nil, err
	}
	data := map[string][]byte{}
	maps.Copy(data, read.Data)
	if err := edit(data); err != nil {
		return nil, err
	}
	// With a version that no Secret has, an update fails of one that was made since it was found missing.
	locked := func(next, live *corev1.Secret) {
		if live != nil {
			next.ResourceVersion = cmp.Or(read.ResourceVersion, "1")
		}
	}
	return data, Apply(ctx, o, owner, &corev1.Secret{ObjectMeta: name, Data: data}, locked)
}

// SecondRefresh is when [Objects.RefreshMounts] must be repeated, for a kubelet that learned of the pod's change before the Secret's.
const SecondRefresh = 2 * time.Second

// RefreshMounts gives a pod's annotation a new value. A kubelet updates a Secret's files at once only if the pod changes.
func (o Objects) RefreshMounts(ctx context.Context, pod *corev1.Pod, annotation, value string) error {
	patch := client.MergeFrom(pod.DeepCopy())
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotation, value)
	return microerror.Mask(client.IgnoreNotFound(o.Client.Patch(ctx, pod, patch)))
}
