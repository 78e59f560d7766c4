package owned

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Uncached returns Objects that read from the API server, for decisions that a stale cache would make wrong.
func (o Objects) Uncached() Objects {
	return Objects{Client: liveReads{Client: o.Client, live: o.Live}, Live: o.Live}
}

type liveReads struct {
	client.Client
	live client.Reader
}

func (c liveReads) Get(ctx context.Context, name client.ObjectKey, object client.Object, options ...client.GetOption) error {
	return c.live.Get(ctx, name, object, options...)
}

func (c liveReads) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return c.live.List(ctx, list, options...)
}
