package controlloop

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Wakeups returns a function by which background work asks for a pass, until ctx ends, and the source to watch for it.
func Wakeups(ctx context.Context) (func(types.NamespacedName), source.Source) {
	events := make(chan event.TypedGenericEvent[types.NamespacedName])
	wake := func(object types.NamespacedName) {
		select {
		case events <- event.TypedGenericEvent[types.NamespacedName]{Object: object}:
		case <-ctx.Done():
		}
	}
	return wake, source.Channel(events, handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, object types.NamespacedName) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: object}}
	}))
}
