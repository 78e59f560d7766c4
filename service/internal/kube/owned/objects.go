package owned

import (
	"context"
	"fmt"
	"reflect"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// Objects is access to the management cluster.
type Objects struct {
	// Client reads from the cache, which holds only Berth's objects, and writes.
	Client client.Client
	// Live reads from the API server.
	Live client.Reader
}

// Find fills object, whose name is set, and reports whether it exists. It asks
// the API server before it says no, since the cache may be behind.
func (o Objects) Find(ctx context.Context, object client.Object) (bool, error) {
	err := o.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
	if apierrors.IsNotFound(err) {
		err = o.Live.Get(ctx, client.ObjectKeyFromObject(object), object)
	}
	return err == nil, microerror.Mask(client.IgnoreNotFound(err))
}

// Delete removes, in order, those of the named objects that exist and are the owner's.
func (o Objects) Delete(ctx context.Context, owner Owner, objects ...client.Object) error {
	for _, object := range objects {
		if err := o.deleteOne(ctx, owner, object); err != nil {
			return err
		}
	}
	return nil
}

func (o Objects) deleteOne(ctx context.Context, owner Owner, object client.Object) error {
	found, err := o.Find(ctx, object)
	if !found || !owner.Owns(object) || object.GetDeletionTimestamp() != nil {
		return err
	}
	err = o.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}, client.PropagationPolicy("Background"))
	return written(ctx, "delete", object, client.IgnoreNotFound(err))
}

// written logs a write, or gives its error a class.
func written(ctx context.Context, verb string, object client.Object, err error) error {
	switch {
	case err == nil:
		log.FromContext(ctx).Info("changed an object", "verb", verb, "object", describe(object))
		return nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return chain.Waiting(v1alpha1.ReasonTerminating, "namespace %s is being deleted", object.GetNamespace())
	case apierrors.IsInvalid(err):
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "%w", err)
	default:
		return microerror.Mask(fmt.Errorf("cannot %s %s: %w", verb, describe(object), err))
	}
}

func describe(object client.Object) string {
	return reflect.TypeOf(object).Elem().Name() + " " + client.ObjectKeyFromObject(object).String()
}

// empty returns an object of the same kind with nothing but the name.
func empty[T client.Object](like T) T {
	object := reflect.New(reflect.TypeOf(like).Elem()).Interface().(T)
	object.SetNamespace(like.GetNamespace())
	object.SetName(like.GetName())
	return object
}

// Cached returns a copy of the cache's object of a name, or nil.
func Cached[T any, P interface {
	*T
	client.Object
}](ctx context.Context, o Objects, namespace, name string) (P, error) {
	object := P(new(T))
	if err := o.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil {
		return nil, microerror.Mask(client.IgnoreNotFound(err))
	}
	return object, nil
}
