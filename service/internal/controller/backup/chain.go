package backup

import (
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/controller/backup/resource/cleanup"
	"berth.dev/berth/service/internal/controller/backup/resource/location"
	"berth.dev/berth/service/internal/controller/backup/resource/readiness"
	"berth.dev/berth/service/internal/controller/backup/resource/upload"
	"berth.dev/berth/service/internal/controller/backup/source"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, b background) (chain controlloop.Resources[*controllercontext.Context]) {
	sources := source.Sources{Objects: c.Objects, Stores: c.Stores, Namespace: c.Namespace}

	chain.Add(readiness.New(readiness.Config{Sources: sources, Buckets: c.Buckets}))
	chain.Add(location.New(), nil)
	chain.Add(upload.New(upload.Config{Sources: sources, Buckets: c.Buckets, Secrets: c.Secrets, Jobs: b.uploads, Pause: b.pause}))
	chain.Add(cleanup.New(cleanup.Config{Buckets: c.Buckets, Jobs: b.erasures}))
	return chain
}
