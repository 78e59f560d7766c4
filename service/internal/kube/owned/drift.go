package owned

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/memo"
)

var compared = memo.New[bool](8192)

// Drifted implements apply.Cluster. The API server fills in defaults, so live may hold more than
// next; an addition counts only if the server's record of edits says that someone else made it.
func (managed[T]) Drifted(next, live client.Object) (bool, error) {
	if slices.ContainsFunc(live.GetManagedFields(), ForeignEdit) {
		return true, nil
	}
	if live.GetUID() == "" {
		return differs(next, live)
	}
	// These name both objects' whole content.
	return compared.Get(func() (bool, error) { return differs(next, live) },
		[]byte(fmt.Sprint(next.GetAnnotations())), []byte(live.GetUID()), []byte(live.GetResourceVersion()))
}

// Edited implements apply.Cluster.
func (managed[T]) Edited(_ context.Context, _, live client.Object) (bool, error) {
	return slices.ContainsFunc(live.GetManagedFields(), ForeignEdit), nil
}

func differs(desired, live client.Object) (bool, error) {
	if secret, ok := desired.(*corev1.Secret); ok && live.(*corev1.Secret).Data[CondensedKey] != nil {
		condensed := *secret
		Condense(&condensed)
		desired = &condensed
	}
	want, err := runtime.DefaultUnstructuredConverter.ToUnstructured(desired)
	if err != nil {
		return false, microerror.Mask(err)
	}
	have, err := runtime.DefaultUnstructuredConverter.ToUnstructured(live)
	if err != nil {
		return false, microerror.Mask(err)
	}
	// Others may add owner references.
	have["metadata"].(map[string]any)["ownerReferences"] = controllerReferences(have)
	return !apply.Contains(have, want), nil
}

// CondensedKey marks a Secret whose data the cache has shortened. The API server refuses this key, so that Secret cannot be written back.
const CondensedKey = ""

// Condense replaces a Secret's data by its digest, which is all that [Apply] needs of the live one.
func Condense(secret *corev1.Secret) {
	if secret.Data[CondensedKey] == nil {
		secret.Data = map[string][]byte{CondensedKey: []byte(naming.Digest(26, secret.Data))}
	}
}

// ForeignEdit reports whether entry records someone else's edit of an object's content.
func ForeignEdit(entry metav1.ManagedFieldsEntry) bool {
	if entry.Manager == Manager || entry.FieldsV1 == nil {
		return false
	}
	var fields struct {
		Spec json.RawMessage `json:"f:spec"`
		Data json.RawMessage `json:"f:data"`
	}
	return json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil && (fields.Spec != nil || fields.Data != nil)
}

func controllerReferences(object map[string]any) []any {
	references, _ := object["metadata"].(map[string]any)["ownerReferences"].([]any)
	return slices.DeleteFunc(references, func(r any) bool { return r.(map[string]any)["controller"] != true })
}
