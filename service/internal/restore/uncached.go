package restore

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/owned"
)

// uncached gets single objects from the API server. By a keyring from before
// the switch, a restore would erase the data that the tenant now has.
func uncached(objects owned.Objects) owned.Objects {
	return owned.Objects{Client: liveGets{Client: objects.Client, live: objects.Live}, Live: objects.Live}
}

type liveGets struct {
	client.Client
	live client.Reader
}

func (c liveGets) Get(ctx context.Context, name client.ObjectKey, object client.Object, options ...client.GetOption) error {
	return c.live.Get(ctx, name, object, options...)
}
