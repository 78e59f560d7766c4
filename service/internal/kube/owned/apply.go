package owned

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/naming"
)

// These list the annotations that Berth set, and the labels that a user may take back, to tell them from other controllers'.
const (
	annotationsAnnotation = "berth.dev/annotations"
	labelsAnnotation      = "berth.dev/labels"
)

// Apply creates desired, or puts the live object back to it, and writes nothing
// if they agree. Labels, annotations and finalizers that others added stay.
//
// Each adjust function may change the object just before a write, to keep
// values that are not Berth's to choose. Its live is nil for a creation.
func Apply[T client.Object](ctx context.Context, objects Objects, owner Owner, desired T, adjust ...func(next, live T)) error {
	_, err := ApplyPinned(ctx, objects, owner, desired, apply.Pin{}, adjust...)
	return err
}

// ApplyPinned is [Apply] for an object that pin may keep. It returns the object as the cluster then has it.
func ApplyPinned[T client.Object](ctx context.Context, objects Objects, owner Owner, desired T, pin apply.Pin, adjust ...func(next, live T)) (T, error) {
	next := desired.DeepCopyObject().(T)
	next.SetLabels(owner.Labels(desired.GetLabels()))
	if owner.Reference != nil {
		next.SetOwnerReferences([]metav1.OwnerReference{*owner.Reference})
	}
	digest := naming.Digest(26, next)
	chosen := maps.Clone(desired.GetLabels())
	maps.DeleteFunc(chosen, func(name, _ string) bool {
		return name == ComponentLabel || name == ManagedByLabel || strings.HasPrefix(name, "berth.dev/")
	})
	for list, own := range map[string]map[string]string{annotationsAnnotation: desired.GetAnnotations(), labelsAnnotation: chosen} {
		if len(own) > 0 {
			next.SetAnnotations(labels.Merge(next.GetAnnotations(), labels.Set{list: strings.Join(slices.Sorted(maps.Keys(own)), ",")}))
		}
	}
	applied, err := apply.Object(ctx, managed[T]{objects, owner, empty(desired), adjust}, next, digest, pin)
	live, _ := applied.(T)
	return live, err
}

// managed is one of an owner's objects in the management cluster. All of its content is Berth's, so a write replaces it.
type managed[T client.Object] struct {
	objects Objects
	owner   Owner
	named   T
	adjust  []func(next, live T)
}

// Get implements apply.Cluster.
func (m managed[T]) Get(ctx context.Context) (client.Object, error) {
	if found, err := m.objects.Find(ctx, m.named); !found {
		return nil, err
	}
	if !m.owner.Owns(m.named) {
		return nil, chain.Invalid(v1alpha1.ReasonNameTaken, "%s exists and Berth did not make it; delete or rename it", describe(m.named))
	}
	return m.named, nil
}

// Write implements apply.Cluster.
func (m managed[T]) Write(ctx context.Context, next, live client.Object) (client.Object, error) {
	if live != nil {
		keepMetadata(m.owner, next, live)
		if err := forgetEditors(m.objects, next); err != nil {
			return nil, err
		}
	}
	before, _ := live.(T)
	for _, f := range m.adjust {
		f(next.(T), before)
	}
	if live == nil {
		return next, written(ctx, "create", next, m.objects.Client.Create(ctx, next, client.FieldOwner(Manager)))
	}
	return next, written(ctx, "update", next, m.objects.Client.Update(ctx, next, client.FieldOwner(Manager)))
}

func keepMetadata(owner Owner, next, live client.Object) {
	foreign := func(all map[string]string, list string) map[string]string {
		own := append(strings.Split(live.GetAnnotations()[list], ","), annotationsAnnotation, labelsAnnotation)
		all = maps.Clone(all)
		maps.DeleteFunc(all, func(name, _ string) bool { return slices.Contains(own, name) })
		return all
	}
	next.SetAnnotations(labels.Merge(foreign(live.GetAnnotations(), annotationsAnnotation), next.GetAnnotations()))
	next.SetLabels(labels.Merge(foreign(live.GetLabels(), labelsAnnotation), next.GetLabels()))
	if owner.Reference == nil || owner.Controls(live) {
		next.SetOwnerReferences(live.GetOwnerReferences())
	}
	next.SetFinalizers(live.GetFinalizers())
	next.SetUID(live.GetUID())
	next.SetResourceVersion(live.GetResourceVersion())
}

// forgetEditors clears the record of who edited what, so that an edit is undone
// only once. One entry stays, since the API server stops recording where there is none.
func forgetEditors(objects Objects, next client.Object) error {
	kind, err := objects.Client.GroupVersionKindFor(next)
	next.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager:    Manager,
		Operation:  metav1.ManagedFieldsOperationUpdate,
		APIVersion: kind.GroupVersion().String(),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(`{"f:metadata":{"f:annotations":{"f:` + apply.DigestAnnotation + `":{}}}}`),
	}})
	return microerror.Mask(err)
}
