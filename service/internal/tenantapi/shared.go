package tenantapi

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/apply"
)

// shared is an object in a tenant. Others may set fields of it, so Berth applies its own on the server's side.
type shared struct {
	*applier
	set      Set
	object   Object
	resource dynamic.ResourceInterface
	digest   string
	// achieved is the fingerprint that applying the same content gave last time. The server may respell a value.
	achieved string
}

// Get implements apply.Cluster.
func (s *shared) Get(ctx context.Context) (client.Object, error) {
	live, err := s.resource.Get(ctx, s.object.GetName(), metav1.GetOptions{})
	entry := s.inventory.entry(referenceTo(s.object))
	if ran := entry.Run != nil && entry.Run.Digest == s.digest; ran && apierrors.IsNotFound(err) {
		return nil, errRan
	} else if err != nil {
		return nil, client.IgnoreNotFound(err)
	} else if ran && live.GetDeletionTimestamp() != nil {
		entry.Run = cmp.Or(runOf(live), entry.Run)
		return nil, errRan
	}
	// Applying would erase the evidence.
	s.inventory.note(referenceTo(s.object), live.GetUID(), makerOfExisting(live, s.set.Builtin))
	return live, nil
}

// Drifted implements apply.Cluster. It takes out of next what a write must leave alone.
func (s *shared) Drifted(next, live client.Object) (bool, error) {
	have := live.(*unstructured.Unstructured)
	dropFilled(next.(*unstructured.Unstructured), have)
	return s.achieved != fingerprint(have) && !apply.Contains(have.Object, next.(*unstructured.Unstructured).Object), nil
}

// Edited implements apply.Cluster. A dry run conflicts if someone else has given one of Berth's fields another value.
func (s *shared) Edited(ctx context.Context, next, _ client.Object) (bool, error) {
	options := metav1.ApplyOptions{FieldManager: apply.Manager, DryRun: []string{metav1.DryRunAll}}
	_, err := s.resource.Apply(ctx, next.GetName(), next.(*unstructured.Unstructured), options)
	if err != nil && !s.object.failure(err).Refused {
		return false, err
	}
	return apierrors.IsConflict(err), nil
}

// Write implements apply.Cluster. It replaces a Job of Berth's that cannot be changed.
func (s *shared) Write(ctx context.Context, next, before client.Object) (client.Object, error) {
	live, err := s.resource.Apply(ctx, next.GetName(), next.(*unstructured.Unstructured), metav1.ApplyOptions{FieldManager: apply.Manager, Force: true})
	if old, ok := before.(*unstructured.Unstructured); ok && needsNewJob(old, err) && s.inventory.entry(referenceTo(s.object)).Maker == madeByBerth {
		if err := s.resource.Delete(ctx, old.GetName(), metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: new(old.GetUID())}, PropagationPolicy: new(metav1.DeletePropagationBackground),
		}); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		return s.Write(ctx, next, nil)
	}
	if err != nil {
		return nil, err
	}
	s.inventory.note(referenceTo(s.object), live.GetUID(), makerOfNew(live))
	return live, nil
}
