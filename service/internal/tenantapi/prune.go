package tenantapi

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/owned"
)

// keptReason is why an object that has left its set stays in the tenant and in the inventory.
type keptReason uint8

const (
	notKept keptReason = iota
	keptInUse
	keptForData
	keptMakerUnknown
)

// dataKinds are those whose deletion takes other objects, or a volume's content, with it.
var dataKinds = []schema.GroupKind{definitionKind, namespaceKind, {Kind: "PersistentVolumeClaim"}, {Kind: "PersistentVolume"}}

var builtinNamespaces = []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, corev1.NamespaceNodeLease}

// pruning is one round's work on the objects that have left a set.
type pruning struct {
	*applier
	set Set
	// claimOwners asks the tenant at most once.
	claimOwners func() (sets.Set[types.UID], error)
}

func (a *applier) prune(ctx context.Context, set Set) Outcome {
	p := pruning{a, set, sync.OnceValues(func() (sets.Set[types.UID], error) { return a.session.claimOwners(ctx) })}
	kept := map[keptReason][]string{}
	for _, leaver := range slices.Backward(a.inventory.leavers(set)) {
		object := leaver.object()
		reason, err := p.remove(ctx, leaver.reference, object)
		switch {
		case err != nil:
			return object.failure(err)
		case reason == notKept:
			a.inventory.forget(leaver.reference)
			delete(a.settled, leaver.object().Identity())
		default:
			kept[reason] = append(kept[reason], pruneName(object))
		}
	}
	for _, names := range kept {
		slices.Sort(names)
	}
	return Outcome{HoldData: firstFew(kept[keptForData]), MakerUnknown: firstFew(kept[keptMakerUnknown])}
}

// remove deletes an object that Berth made, takes Berth's marks off one that it found, or says why it does neither.
// It gives object the namespace that its kind calls for.
func (p pruning) remove(ctx context.Context, leaver reference, object Object) (keptReason, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	identity := object.Identity()
	kind, resource, err := p.session.locate(ctx, object.Unstructured)
	switch {
	case errors.Is(err, errNoSuchKind), err == nil && !kind.namespaced && slices.ContainsFunc(p.set.Objects, sameName(object)):
		return notKept, nil
	case err != nil:
		return notKept, err
	case p.inUse(ctx, object):
		return keptInUse, nil
	}
	allowed := slices.ContainsFunc(p.set.AllowPrune, func(name string) bool { return strings.EqualFold(name, pruneName(object)) })
	if before := p.settled[identity]; !p.changed(p.set, kind, object.Unstructured, before) && before.kept != notKept && !allowed {
		return before.kept, nil
	}
	delete(p.settled, identity)

	live, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
	if err != nil || live.GetLabels()[setLabel] != p.set.Name || live.GetDeletionTimestamp() != nil {
		return notKept, client.IgnoreNotFound(err)
	}
	made := p.inventory.note(leaver, live.GetUID(), makerOfExisting(live, p.set.Builtin))
	if made == madeByOther || object.GroupVersionKind().GroupKind() == namespaceKind && slices.Contains(builtinNamespaces, object.GetName()) {
		unmark := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q, "labels": {%q: null}, "annotations": {%q: null}}}`,
			live.GetResourceVersion(), setLabel, apply.DigestAnnotation)
		_, err := resource.Patch(ctx, object.GetName(), types.MergePatchType, unmark, metav1.PatchOptions{FieldManager: owned.Manager})
		return notKept, client.IgnoreNotFound(err)
	}
	reason, err := p.reasonToKeep(live, made, allowed)
	switch {
	case err != nil:
		return notKept, err
	case reason == notKept:
		return notKept, client.IgnoreNotFound(resource.Delete(ctx, object.GetName(), metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())},
			PropagationPolicy: new(metav1.DeletePropagationBackground),
		}))
	case !p.set.Builtin:
		p.session.watch(kind.GroupVersionResource)
	}
	p.settled[identity] = settled{state: stateOf(live), kept: reason}
	return reason, nil
}

func (p pruning) reasonToKeep(live *unstructured.Unstructured, made maker, allowed bool) (keptReason, error) {
	switch {
	case made != madeByBerth:
		return keptMakerUnknown, nil
	case allowed || p.set.Builtin:
		return notKept, nil
	case slices.Contains(dataKinds, live.GroupVersionKind().GroupKind()):
		return keptForData, nil
	}
	owners, err := p.claimOwners()
	if owners.Has(live.GetUID()) {
		return keptForData, nil
	}
	return notKept, err
}

// sameName is for cluster-wide objects. Manifests often give one a namespace, and changing that does not make it another object.
func sameName(leaver Object) func(Object) bool {
	return func(o Object) bool {
		return o.GetName() == leaver.GetName() && o.GroupVersionKind().GroupKind() == leaver.GroupVersionKind().GroupKind()
	}
}

// inUse reports whether an object of the set is in a Namespace, or is of the kind that a CustomResourceDefinition defines.
func (p pruning) inUse(ctx context.Context, leaver Object) bool {
	return slices.ContainsFunc(p.set.Objects, func(o Object) bool {
		switch leaver.GroupVersionKind().GroupKind() {
		case namespaceKind:
			return o.GetNamespace() == leaver.GetName()
		case definitionKind:
			kind, err := p.session.resolve(ctx, o.GroupVersionKind())
			return err != nil || kind.GroupResource().String() == leaver.GetName()
		default:
			return false
		}
	})
}

// claimOwners returns the objects whose deletion would have a PersistentVolumeClaim collected as garbage:
// the owners of claims, and the owners of the StatefulSets among them.
func (s *session) claimOwners(ctx context.Context) (sets.Set[types.UID], error) {
	owners := sets.New[types.UID]()
	addOwners := func(object *unstructured.Unstructured) {
		for _, owner := range object.GetOwnerReferences() {
			owners.Insert(owner.UID)
		}
	}
	_, err := eachObject(ctx, s.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")), metav1.ListOptions{}, addOwners)
	if err != nil || len(owners) == 0 {
		return owners, err
	}
	_, err = eachObject(ctx, s.dynamic.Resource(appsv1.SchemeGroupVersion.WithResource("statefulsets")), metav1.ListOptions{},
		func(set *unstructured.Unstructured) {
			if owners.Has(set.GetUID()) {
				addOwners(set)
			}
		})
	return owners, err
}

// pruneName is how [Set.AllowPrune] names an object.
func pruneName(o Object) string { return path.Join(o.GetKind(), o.GetNamespace(), o.GetName()) }
