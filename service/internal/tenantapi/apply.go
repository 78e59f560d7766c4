package tenantapi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"unique"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/naming"
)

// setLabel names the set that an object in a tenant belongs to.
const setLabel = "berth.dev/set"

var (
	errTerminating = errors.New("is being deleted in the tenant, and is made again once it is gone; if that lasts, look at its finalizers")
	errNamesTaken  = errors.New("is not served, since another CustomResourceDefinition has one of its names")
)

// settled is what was last seen of an object, when there was nothing more to do for it.
type settled struct {
	// given is the object as it was handed over. It is zero for one that has left its set.
	given unique.Handle[packed]
	// An object with the fingerprint live is all that applying given can achieve.
	live      string
	hasInputs bool
	// state is from stateOf.
	state string
	// progress is nil unless the object is a workload that does not run.
	progress *progress
	// kept is why an object that has left its set is not pruned.
	kept keptReason
}

// ensure applies an object on the server's side, unless the tenant already has it.
func (a *applier) ensure(ctx context.Context, set Set, object Object) error {
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	object, err := object.Pack()
	if err != nil {
		return err
	}
	place := object.DeepCopy()
	kind, resource, err := a.session.locate(ctx, place)
	if err != nil {
		return err
	}
	before := a.settled[object.Identity()]
	if !a.changed(set, kind, place, before) && before.given == object.packed {
		return nil
	}
	// After a failure the next round must read it again, whatever is heard meanwhile.
	delete(a.settled, object.Identity())
	desired := object.unpack()
	desired.SetNamespace(place.GetNamespace())
	foldStringData(desired)
	dropPlaceholders(desired)
	digest := naming.Digest(26, set.Name, desired.Object)
	if err := apply.Mark(desired, "labels", setLabel, set.Name); err != nil {
		return err
	}
	target := &shared{applier: a, set: set, object: object, resource: resource, digest: digest}
	if before.given == object.packed {
		target.achieved = before.live
	}
	applied, err := apply.Object(ctx, target, desired, digest, object.Pin)
	if errors.Is(err, errRan) {
		a.settled[object.Identity()] = settled{given: object.packed, progress: a.inventory.entry(referenceTo(object)).Run.progress()}
		return nil
	} else if err != nil {
		return err
	}
	live := applied.(*unstructured.Unstructured)
	a.inventory.entry(referenceTo(object)).Run = runOf(live)
	if !set.Builtin {
		a.session.watch(kind.GroupVersionResource)
	}
	if err := unusable(live); err != nil {
		return err
	}
	a.settled[object.Identity()] = settled{
		given: object.packed, live: fingerprint(live), state: stateOf(live), progress: progressOf(live), hasInputs: apply.HasInputs(live),
	}
	return nil
}

// changed reports whether an object may differ from what was last seen of it.
func (a *applier) changed(set Set, kind resourceType, place *unstructured.Unstructured, before settled) bool {
	if set.Builtin {
		return a.check(storedAt(kind, place))
	}
	return before.state != a.session.watched(kind, place)
}

// unusable says why an object that exists does not count as applied.
func unusable(live *unstructured.Unstructured) error {
	switch {
	case live.GetDeletionTimestamp() != nil:
		return errTerminating
	case live.GroupVersionKind().GroupKind() == definitionKind && conditionOf(live, "NamesAccepted").status == "False":
		return errNamesTaken
	default:
		return nil
	}
}

// stateOf digests all of an object that bears on an [Outcome].
func stateOf(live *unstructured.Unstructured) string {
	return naming.Digest(16, fingerprint(live), unusable(live) != nil, fmt.Sprint(progressOf(live)))
}

// foldStringData spells a Secret as the server stores it. Left as stringData, it would
// never match the live object, and a key that left it would stay in the Secret.
// What is malformed stays as it is, for the server to refuse.
func foldStringData(object *unstructured.Unstructured) {
	if object.GetAPIVersion() != "v1" || object.GetKind() != "Secret" {
		return
	}
	if object.Object["data"] == nil {
		delete(object.Object, "data")
	}
	texts, _ := object.Object["stringData"].(map[string]any)
	for name, value := range texts {
		if text, ok := value.(string); ok && unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", name) == nil {
			delete(texts, name)
		}
	}
	if texts != nil && len(texts) == 0 {
		delete(object.Object, "stringData")
	}
}

// fingerprint leaves out what changes without anyone having edited the object.
func fingerprint(object *unstructured.Unstructured) string {
	content := maps.Clone(object.Object)
	for _, field := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(content, field)
	}
	return naming.Digest(16, content, object.GetUID(), object.GetLabels(), object.GetAnnotations())
}
