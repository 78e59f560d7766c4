package controlloop

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Matching returns requests for the cached objects that match. list is an empty list of their kind.
func Matching[T client.Object](
	ctx context.Context, reader client.Reader, list client.ObjectList, match func(T) bool, options ...client.ListOption,
) (requests []reconcile.Request) {
	err := reader.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			if object := item.(T); match(object) {
				requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
			}
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "cannot look up the objects that a change concerns")
	}
	return requests
}

// Any matches every object.
func Any(client.Object) bool { return true }

// Concerned starts a pass for each cached object of a kind that a change concerns. The list only tells the kind.
// The objects are those of the changed one's namespace, or of all if it has none.
func Concerned[T client.Object, List any, L interface {
	*List
	client.ObjectList
}](reader client.Reader, _ L, concerns func(object T, changed client.Object) bool) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		return Matching(ctx, reader, L(new(List)), func(object T) bool { return concerns(object, changed) }, client.InNamespace(changed.GetNamespace()))
	})
}
