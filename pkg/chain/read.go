package chain

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (r *Runner[T, C]) remember(written T) {
	r.lastWrites.Store(client.ObjectKeyFromObject(written), written.GetResourceVersion())
}

// read returns a copy of the object that is no older than the runner's last write to it.
func (r *Runner[T, C]) read(ctx context.Context, name types.NamespacedName) (T, error) {
	object := r.config.NewObject()
	if err := r.config.Client.Get(ctx, name, object); err != nil {
		return object, err
	}
	written, ok := r.lastWrites.Load(name)
	if !ok {
		return object, nil
	}
	order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), written.(string))
	// A write that removes the last finalizer deletes the object without a new version.
	if err == nil && order >= 0 && object.GetDeletionTimestamp() == nil {
		r.lastWrites.Delete(name)
		return object, nil
	}
	object = r.config.NewObject()
	return object, r.config.LiveReader.Get(ctx, name, object)
}
