// Package owned reads, applies and deletes the objects that Berth makes in the
// management cluster. It never changes an object that Berth did not make.
package owned

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/apply"
)

// The label on every object that Berth makes. The operator caches no others.
const (
	ManagedByLabel = "app.kubernetes.io/managed-by"
	Manager        = apply.Manager
)

// ComponentLabel says what part an object plays.
const ComponentLabel = "app.kubernetes.io/component"

// Owner is the tenant or store that objects are made for.
type Owner struct {
	// Label and ID make the label that marks its objects.
	Label, ID string
	// Reference, if set, is put on its objects.
	Reference *metav1.OwnerReference
}

// Labels returns the labels of the owner's objects, with more added.
func (o Owner) Labels(more map[string]string) map[string]string {
	labels := map[string]string{ManagedByLabel: Manager, o.Label: o.ID}
	maps.Copy(labels, more)
	return labels
}

// Owns accepts either mark, so that an object is still known after someone removed the other.
func (o Owner) Owns(object client.Object) bool {
	return o.ID != "" && object.GetLabels()[o.Label] == o.ID || o.Controls(object)
}

// Controls reports whether object has the owner's reference.
func (o Owner) Controls(object client.Object) bool {
	return o.Reference != nil && slices.ContainsFunc(object.GetOwnerReferences(), func(r metav1.OwnerReference) bool {
		return r.UID == o.Reference.UID
	})
}
