package tenantapi

import (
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
	// achieved is the fingerprint that applying the same content gave last time. The server may respell a value.
	achieved string
}

// Get implements apply.Cluster.
func (s *shared) Get(ctx context.Context) (client.Object, error) {
	live, err := s.resource.Get(ctx, s.object.GetName(), metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	// Applying would erase the evidence.
	s.inventory.note(referenceTo(s.object), live.GetUID(), makerOfExisting(live, s.set.Builtin))
	return live, nil
}

// Drifted implements apply.Cluster.
func (s *shared) Drifted(next, live client.Object) (bool, error) {
	have := live.(*unstructured.Unstructured)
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

// Write implements apply.Cluster.
func (s *shared) Write(ctx context.Context, next, _ client.Object) (client.Object, error) {
	live, err := s.resource.Apply(ctx, next.GetName(), next.(*unstructured.Unstructured), metav1.ApplyOptions{FieldManager: apply.Manager, Force: true})
	if err != nil {
		return nil, err
	}
	s.inventory.note(referenceTo(s.object), live.GetUID(), makerOfNew(live))
	return live, nil
}
