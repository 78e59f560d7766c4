package chain

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Object is a pointer to an API object with conditions and a status subresource.
type Object interface {
	client.Object
	GetConditions() []metav1.Condition
	SetConditions([]metav1.Condition)
}

// Resource is one step of a chain. C is the controller context of a pass.
// Both methods are idempotent, write nothing when nothing differs, and may be
// called for different objects at the same time.
type Resource[C any] interface {
	// Name identifies the resource in logs and metrics.
	Name() string
	// EnsureCreated moves the world towards the spec of a live object.
	EnsureCreated(ctx context.Context, cc C) error
	// EnsureDeleted undoes the resource's work for an object that is being
	// deleted. It must also succeed when EnsureCreated never ran.
	EnsureDeleted(ctx context.Context, cc C) error
}
