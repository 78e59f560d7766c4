package restore

import (
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/resource/handover"
	"berth.dev/berth/service/internal/controller/restore/resource/hold"
	"berth.dev/berth/service/internal/controller/restore/resource/observe"
	"berth.dev/berth/service/internal/controller/restore/resource/plan"
	"berth.dev/berth/service/internal/controller/restore/resource/precondition"
	"berth.dev/berth/service/internal/controller/restore/resource/rollback"
	"berth.dev/berth/service/internal/controller/restore/resource/serving"
	"berth.dev/berth/service/internal/controller/restore/resource/stage"
	"berth.dev/berth/service/internal/controller/restore/resource/switchover"
	"berth.dev/berth/service/internal/controller/restore/resource/verify"
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, readings jobs.Jobs[controllercontext.Backup], copies jobs.Jobs[struct{}]) (chain controlloop.Resources[*controllercontext.Context]) {
	// By a cached keyring from before the switch, a restore would erase the data that the tenant now has.
	records := tenantrecord.Records{Objects: c.Objects, Namespace: c.Namespace}.Live()
	dataStores := stores.Stores{Objects: c.Objects, Pool: c.Stores}

	chain.Add(observe.New(observe.Config{Objects: c.Objects, Records: records}))
	chain.Add(rollback.New(rollback.Config{Records: records, Stores: dataStores, Readings: readings, Copies: copies}))
	chain.Add(precondition.New())
	chain.Add(verify.New(verify.Config{Objects: c.Objects, Stores: dataStores, Buckets: c.Buckets, Readings: readings}))
	chain.Add(plan.New(plan.Config{Objects: c.Objects, Records: records, Stores: dataStores}))
	chain.Add(hold.New(hold.Config{Objects: c.Objects, Records: records, Copies: copies}))
	chain.Add(stage.New(stage.Config{Stores: dataStores, Copies: copies}))
	chain.Add(switchover.New(switchover.Config{Records: records, Stores: dataStores}))
	chain.Add(handover.New(handover.Config{Objects: c.Objects, Records: records, Stores: dataStores}))
	chain.Add(serving.New())
	return chain
}
