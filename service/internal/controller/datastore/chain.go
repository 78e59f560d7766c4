package datastore

import (
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/controller/datastore/resource/certificates"
	"berth.dev/berth/service/internal/controller/datastore/resource/cleanup"
	"berth.dev/berth/service/internal/controller/datastore/resource/compaction"
	"berth.dev/berth/service/internal/controller/datastore/resource/health"
	"berth.dev/berth/service/internal/controller/datastore/resource/inspection"
	"berth.dev/berth/service/internal/controller/datastore/resource/leftovers"
	"berth.dev/berth/service/internal/controller/datastore/resource/members"
	"berth.dev/berth/service/internal/controller/datastore/resource/membership"
	"berth.dev/berth/service/internal/controller/datastore/resource/proxy"
	"berth.dev/berth/service/internal/controller/datastore/resource/space"
	"berth.dev/berth/service/internal/controller/datastore/resource/usage"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, maintenance jobs.Jobs[struct{}]) (chain controlloop.Resources[*controllercontext.Context]) {
	records := tenantrecord.Records{Objects: c.Objects, Namespace: c.Namespace}

	chain.Add(usage.New(usage.Config{Records: records, Stores: c.Stores}))
	chain.Add(certificates.New(certificates.Config{Objects: c.Objects, Namespace: c.Namespace}))
	chain.Add(members.New(members.Config{Objects: c.Objects, Namespace: c.Namespace, Image: c.Image, Seeder: c.Berth, AssignedUserIDs: c.AssignedUserIDs}))
	chain.Add(proxy.New(proxy.Config{Objects: c.Objects, Stores: c.Stores, Namespace: c.Namespace, Image: c.Berth, AssignedUserIDs: c.AssignedUserIDs}))
	chain.Add(inspection.New(inspection.Config{Stores: c.Stores, Namespace: c.Namespace}))
	chain.Add(health.New(health.Config{Objects: c.Objects, Stores: c.Stores}))
	chain.Add(membership.New(membership.Config{Objects: c.Objects, Namespace: c.Namespace}))
	chain.Add(space.New(space.Config{Jobs: maintenance}))
	chain.Add(compaction.New())
	chain.Add(leftovers.New(leftovers.Config{Records: records}))
	chain.Add(cleanup.New(cleanup.Config{Objects: c.Objects, Namespace: c.Namespace}))
	return chain
}
