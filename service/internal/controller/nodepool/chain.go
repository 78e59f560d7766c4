package nodepool

import (
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/kind/hosts"
	"berth.dev/berth/service/internal/controller/nodepool/kind/pods"
	"berth.dev/berth/service/internal/controller/nodepool/podfault"
	"berth.dev/berth/service/internal/controller/nodepool/resource/acceptspec"
	"berth.dev/berth/service/internal/controller/nodepool/resource/disks"
	"berth.dev/berth/service/internal/controller/nodepool/resource/isolation"
	"berth.dev/berth/service/internal/controller/nodepool/resource/keep"
	"berth.dev/berth/service/internal/controller/nodepool/resource/nextimage"
	"berth.dev/berth/service/internal/controller/nodepool/resource/nodeconfig"
	"berth.dev/berth/service/internal/controller/nodepool/resource/nodepods"
	"berth.dev/berth/service/internal/controller/nodepool/resource/nodes"
	"berth.dev/berth/service/internal/controller/nodepool/resource/nodestatus"
	"berth.dev/berth/service/internal/controller/nodepool/resource/placement"
	"berth.dev/berth/service/internal/controller/nodepool/resource/poolstatus"
	"berth.dev/berth/service/internal/controller/nodepool/resource/progress"
	"berth.dev/berth/service/internal/controller/nodepool/resource/stop"
	"berth.dev/berth/service/internal/controller/nodepool/resource/tenantready"
	"berth.dev/berth/service/internal/controller/nodepool/resource/upgrade"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, requests *rounds.Rounds) (chain controlloop.Resources[*controllercontext.Context]) {
	objects, settings := c.Objects, c.Nodes
	faults := &podfault.Faults{Objects: objects, KVMResource: settings.KVMResource, FailedAfter: c.FailedAfter}

	chain.Add(poolstatus.New(poolstatus.Config{
		Objects: objects, Workers: c.Workers, Hosts: hosts.Kind{Objects: objects, Claims: c.Claims}, Pods: pods.Kind{Objects: objects},
	}))
	chain.Add(stop.New(stop.Config{Objects: objects, GracePeriod: c.GracePeriod}))
	chain.Add(keep.New(keep.Config{Client: objects.Client, Records: tenantrecord.Records{Objects: objects, Namespace: c.Namespace}}))
	chain.Add(acceptspec.New(acceptspec.Config{Objects: objects}))

	// These run the pods and microVMs that the status lists. They wake with their tenant, before it serves.
	chain.Add(isolation.New(isolation.Config{Objects: objects, BlockedRanges: c.BlockedRanges, AllowedRanges: settings.AllowedRanges}))
	chain.Add(disks.New(disks.Config{Objects: objects}))
	chain.Add(nodeconfig.New(nodeconfig.Config{
		Objects: objects, BlockedRanges: c.BlockedRanges, AllowedRanges: settings.AllowedRanges, Mirrors: settings.Mirrors, Gateway: c.Gateway,
	}))
	chain.Add(nodepods.New(nodepods.Config{Objects: objects, Settings: settings, Faults: faults}))

	chain.Add(tenantready.New())
	chain.Add(nextimage.New(nextimage.Config{Objects: objects, Settings: settings, Faults: faults}))

	// These are the same for every kind of worker.
	chain.Add(progress.New())
	chain.Add(placement.New())
	chain.Add(upgrade.New())
	chain.Add(nodestatus.New())
	chain.Add(nodes.New(nodes.Config{Workers: c.Workers, Rounds: requests}))
	return chain
}
