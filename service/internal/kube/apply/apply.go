// Package apply makes one object what Berth wants it to be, in the management cluster or in a tenant.
// It decides whether to write. A [Cluster] does the reading and the writing.
package apply

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Manager is Berth's name in an API server's record of who wrote which field.
const Manager = "berth"

// DigestAnnotation stands for what Berth last applied, which shows when a field is no longer wanted.
const DigestAnnotation = "berth.dev/applied"

// Cluster reaches one object.
type Cluster interface {
	// Get returns nil if the object does not exist.
	Get(ctx context.Context) (client.Object, error)
	// Drifted reports whether live needs a write to be next.
	Drifted(next, live client.Object) (bool, error)
	// Edited reports whether someone else has changed what Berth put in live.
	Edited(ctx context.Context, next, live client.Object) (bool, error)
	// Write returns the object as it is stored. Its live is nil for a creation.
	Write(ctx context.Context, next, live client.Object) (client.Object, error)
}

// Object creates next, or puts the live object back to it, and returns what the cluster then has. It writes nothing
// if the two agree, or if pin keeps the live one. digest must stand for all of next, which the call changes.
func Object(ctx context.Context, cluster Cluster, next client.Object, digest string, pin Pin) (client.Object, error) {
	if err := annotate(next, DigestAnnotation, digest); err != nil {
		return nil, err
	}
	live, err := cluster.Get(ctx)
	if err != nil {
		return nil, err
	}
	held := live != nil && pin.holds(live)
	// With the same inputs, only another release of Berth can have rendered something else.
	otherRelease := held && live.GetAnnotations()[DigestAnnotation] != digest
	if otherRelease && sameReplicas(next, live) {
		if edited, err := cluster.Edited(ctx, next, live); err != nil || !edited {
			return live, err
		}
	}
	if adopted := held && !otherRelease && !HasInputs(live); pin.Inputs != "" && !adopted {
		if err := annotate(next, inputsAnnotation, string(pin.Inputs)); err != nil {
			return nil, err
		}
	}
	if live != nil {
		if drifted, err := cluster.Drifted(next, live); err != nil || !drifted {
			return live, err
		}
	}
	return cluster.Write(ctx, next, live)
}

// sameReplicas is false for a Deployment that has been stopped, or is to be scaled.
func sameReplicas(next, live client.Object) bool {
	replicas := func(object client.Object) any {
		content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		value, _, _ := unstructured.NestedFieldNoCopy(content, "spec", "replicas")
		return value
	}
	return replicas(next) == replicas(live)
}

func annotate(object client.Object, name, value string) error {
	if loose, ok := object.(*unstructured.Unstructured); ok {
		return Mark(loose, "annotations", name, value)
	}
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{name: value}))
	return nil
}

// Mark adds one of an object's "labels" or "annotations". The object's own setters would drop all the others if one is not a string.
func Mark(object *unstructured.Unstructured, field, name, value string) error {
	if existing, found, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", field); found && existing == nil {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	if err := unstructured.SetNestedField(object.Object, value, "metadata", field, name); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	return nil
}
