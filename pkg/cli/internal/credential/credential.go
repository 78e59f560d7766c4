// Package credential asks the operator for a kubeconfig through a TenantClaim or a TenantAccess, and prints it.
package credential

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// discardTimeout bounds what a command still does after an interrupt.
const discardTimeout = 10 * time.Second

// Request is a TenantClaim or a TenantAccess that a command wants.
type Request struct {
	*change.Command

	Cluster *kube.Cluster
	Kind    schema.GroupVersionKind
	Object  client.Object
	// Noun is what users call the object.
	Noun string
	// Reuse judges an object that has the name already: it will do, it is to be replaced, or it is in the way. Without Reuse, each is in the way.
	Reuse func(earlier *unstructured.Unstructured) (bool, error)
}

func (r Request) String() string { return fmt.Sprintf("%s %q", r.Noun, r.Object.GetName()) }

// Print creates the object, waits for its kubeconfig and prints that. If any of it fails, it deletes the object, provided that it made it.
// Without --wait it only creates the object, and the state is nil.
func (r Request) Print(ctx context.Context) (*State, error) {
	object, made, err := r.ensure(ctx)
	if err != nil || !r.Wait {
		return nil, err
	}
	state, err := change.WaitFrom(ctx, r.Command, r.Cluster, object, r.String(), r.judge)
	if err == nil {
		err = r.printSecret(ctx, state.Status.KubeconfigSecretName)
	}
	switch {
	case err == nil:
		return state, nil
	case !made:
		return nil, fmt.Errorf("%w\nThe %s was there before, and stays", err, r.Noun)
	}
	if failed := r.discard(ctx, object); failed != nil {
		return nil, fmt.Errorf("%w\nThe %s could not be deleted: %w\nDelete it with: %s", err, r.Noun, r.Cluster.Explain(failed),
			r.Cluster.Kubectl("delete", strings.ToLower(r.Kind.Kind), object.GetName(), "-n", object.GetNamespace()))
	}
	return nil, fmt.Errorf("%w\nThe %s is deleted", err, r.Noun)
}

// ensure tries to create the object before it looks for an earlier one, which saves a request in the usual case.
func (r Request) ensure(ctx context.Context) (object *unstructured.Unstructured, made bool, err error) {
	for ctx.Err() == nil {
		if object, err = r.create(ctx); !apierrors.IsAlreadyExists(err) || r.Reuse == nil {
			return object, true, r.Cluster.Explain(err)
		}
		if err := r.Cluster.Get(ctx, client.ObjectKeyFromObject(object), object); apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, false, r.Cluster.Explain(err)
		}
		if object.GetDeletionTimestamp() == nil {
			if reuse, err := r.Reuse(object); reuse || err != nil {
				return object, false, err
			}
			if err := Delete(ctx, r.Cluster, object); err != nil {
				return nil, false, r.Cluster.Explain(err)
			}
		}
		r.Sayf("An earlier %s has ended. Waiting until it is gone.", r)
		if err := AwaitGone(ctx, r.Command, r.Cluster, r.Kind, object); err != nil {
			return nil, false, err
		}
	}
	return nil, false, r.Cluster.Explain(ctx.Err())
}

// create outlasts an interrupt, since only its answer says whether there is something to delete.
func (r Request) create(ctx context.Context) (*unstructured.Unstructured, error) {
	r.Object.SetNamespace(r.Cluster.Namespace)
	r.Object.GetObjectKind().SetGroupVersionKind(r.Kind)
	object, err := kube.Encode(r.Object)
	if err != nil {
		return nil, err
	}
	err = r.Cluster.Create(context.WithoutCancel(ctx), object)
	if _, answered := errors.AsType[*apierrors.StatusError](err); err != nil && !answered && r.Reuse == nil {
		// Only the answer may have been lost, and nobody else knows the name. The first error is the one to report.
		_ = r.discard(ctx, object)
	}
	return object, err
}

func (r Request) discard(ctx context.Context, object client.Object) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), discardTimeout)
	defer cancel()
	return Delete(ctx, r.Cluster, object)
}

// Delete deletes an object, and no other that has taken its name. One that is gone already is no error.
func Delete(ctx context.Context, cluster *kube.Cluster, object client.Object) error {
	var same metav1.Preconditions
	if uid := object.GetUID(); uid != "" {
		same.UID = &uid
	}
	if err := cluster.Delete(ctx, object, client.Preconditions(same)); !apierrors.IsConflict(err) {
		return client.IgnoreNotFound(err)
	}
	return nil
}
