package nodepool

import (
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/resource/keep"
	"berth.dev/berth/service/internal/controller/nodepool/resource/nodes"
	"berth.dev/berth/service/internal/controller/nodepool/resource/placement"
	"berth.dev/berth/service/internal/controller/nodepool/resource/poolstatus"
	"berth.dev/berth/service/internal/controller/nodepool/resource/progress"
	"berth.dev/berth/service/internal/controller/nodepool/resource/upgrade"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, requests *rounds.Rounds) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(poolstatus.New(poolstatus.Config{Objects: c.Objects, Claims: c.Claims, Workers: c.Workers}))
	chain.Add(keep.New(keep.Config{Client: c.Objects.Client, Claims: c.Claims, Records: tenantrecord.Records{Objects: c.Objects, Namespace: c.Namespace}}))
	chain.Add(progress.New(progress.Config{Claims: c.Claims}))
	chain.Add(placement.New(placement.Config{Claims: c.Claims}))
	chain.Add(upgrade.New(upgrade.Config{Claims: c.Claims}))
	chain.Add(nodes.New(nodes.Config{Objects: c.Objects, Claims: c.Claims, Workers: c.Workers, Rounds: requests}))
	return chain
}
