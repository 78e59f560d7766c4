package tenant

import (
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/resource/acceptspec"
	"berth.dev/berth/service/internal/controller/tenant/resource/accessroles"
	"berth.dev/berth/service/internal/controller/tenant/resource/addons"
	"berth.dev/berth/service/internal/controller/tenant/resource/address"
	"berth.dev/berth/service/internal/controller/tenant/resource/adoptpods"
	"berth.dev/berth/service/internal/controller/tenant/resource/backupkey"
	"berth.dev/berth/service/internal/controller/tenant/resource/backups"
	"berth.dev/berth/service/internal/controller/tenant/resource/bootstrap"
	"berth.dev/berth/service/internal/controller/tenant/resource/certificates"
	"berth.dev/berth/service/internal/controller/tenant/resource/cleanup"
	"berth.dev/berth/service/internal/controller/tenant/resource/clusterstatus"
	"berth.dev/berth/service/internal/controller/tenant/resource/connection"
	"berth.dev/berth/service/internal/controller/tenant/resource/controllers"
	"berth.dev/berth/service/internal/controller/tenant/resource/costlabels"
	"berth.dev/berth/service/internal/controller/tenant/resource/datastore"
	"berth.dev/berth/service/internal/controller/tenant/resource/directpods"
	"berth.dev/berth/service/internal/controller/tenant/resource/drain"
	"berth.dev/berth/service/internal/controller/tenant/resource/endpoint"
	"berth.dev/berth/service/internal/controller/tenant/resource/expiry"
	"berth.dev/berth/service/internal/controller/tenant/resource/identity"
	"berth.dev/berth/service/internal/controller/tenant/resource/keptversion"
	"berth.dev/berth/service/internal/controller/tenant/resource/kubeconfig"
	"berth.dev/berth/service/internal/controller/tenant/resource/leaderlease"
	"berth.dev/berth/service/internal/controller/tenant/resource/loadbalancers"
	"berth.dev/berth/service/internal/controller/tenant/resource/move"
	"berth.dev/berth/service/internal/controller/tenant/resource/predecessor"
	"berth.dev/berth/service/internal/controller/tenant/resource/quota"
	"berth.dev/berth/service/internal/controller/tenant/resource/readaccess"
	"berth.dev/berth/service/internal/controller/tenant/resource/readkeys"
	"berth.dev/berth/service/internal/controller/tenant/resource/rotation"
	"berth.dev/berth/service/internal/controller/tenant/resource/serverpods"
	"berth.dev/berth/service/internal/controller/tenant/resource/sleep"
	"berth.dev/berth/service/internal/controller/tenant/resource/startturn"
	"berth.dev/berth/service/internal/controller/tenant/resource/storeaccess"
	"berth.dev/berth/service/internal/controller/tenant/resource/takeup"
	"berth.dev/berth/service/internal/controller/tenant/resource/template"
	"berth.dev/berth/service/internal/controller/tenant/resource/templatepools"
	"berth.dev/berth/service/internal/controller/tenant/resource/tunnel"
	"berth.dev/berth/service/internal/controller/tenant/resource/uptime"
	"berth.dev/berth/service/internal/controller/tenant/resource/versionstep"
	"berth.dev/berth/service/internal/controller/tenant/resource/workers"
	"berth.dev/berth/service/internal/controller/tenant/resource/workload"
	"berth.dev/berth/service/internal/controller/tenant/storechoice"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, b background) (chain controlloop.Resources[*controllercontext.Context]) {
	probes, tenants := b.probes, b.tenants
	objects, records := c.Objects, tenantrecord.Records{Objects: c.Objects, Namespace: c.Namespace}
	chooser := storechoice.New(records)

	// These observe and decide, and clusterstatus stores what they have decided.
	chain.Add(expiry.New(expiry.Config{Objects: objects}))
	chain.Add(readkeys.New(readkeys.Config{Records: records}))
	chain.Add(readaccess.New(readaccess.Config{Objects: objects}))
	chain.Add(template.New(template.Config{Objects: objects}))
	chain.Add(keptversion.New(keptversion.Config{Objects: objects}))
	chain.Add(workers.New(workers.Config{Objects: objects, Tenants: tenants}))
	chain.Add(acceptspec.New(acceptspec.Config{Objects: objects, Namespace: c.Namespace, Components: c.Components, Releases: c.Releases, Gateway: c.Gateway}))
	chain.Add(identity.New(identity.Config{Objects: objects, Records: records, Stores: c.Stores, Chooser: chooser}))
	chain.Add(workload.New(workload.Config{Objects: objects}))
	chain.Add(uptime.New())
	chain.Add(address.New(address.Config{Objects: objects, DefaultHost: c.DefaultHost, LoadBalancerOnNodes: c.LoadBalancerOnNodes, Gateway: c.Gateway}))
	chain.Add(versionstep.New(versionstep.Config{Releases: c.Releases}))
	chain.Add(sleep.New(sleep.Config{Objects: objects, Tenants: tenants}))
	chain.Add(clusterstatus.New())

	// These act.
	chain.Add(drain.New(drain.Config{Objects: objects, Tenants: tenants}))
	chain.Add(takeup.New(takeup.Config{Records: records}))
	chain.Add(predecessor.New(predecessor.Config{Records: records}))
	chain.Add(datastore.New(datastore.Config{Records: records, Stores: c.Stores}))
	chain.Add(adoptpods.New())
	chain.Add(directpods.New())
	chain.Add(certificates.New(certificates.Config{Objects: objects, Records: records}))
	chain.Add(leaderlease.New())
	chain.Add(storeaccess.New(storeaccess.Config{Objects: objects, Namespace: c.Namespace, Domain: c.ClusterDomain}))
	chain.Add(startturn.New(startturn.Config{Queue: b.starts}))
	chain.Add(serverpods.New(serverpods.Config{Objects: objects, Namespace: c.Namespace, BlockedRanges: c.BlockedRanges, IPv4Only: c.IPv4Only}))
	chain.Add(endpoint.New(endpoint.Config{Objects: objects}))
	chain.Add(tunnel.New(tunnel.Config{Objects: objects}))
	chain.Add(templatepools.New(templatepools.Config{Objects: objects}))
	chain.Add(costlabels.New(costlabels.Config{Objects: objects, Keys: c.CostLabels}))
	chain.Add(kubeconfig.New(kubeconfig.Config{Objects: objects, Probes: probes}))
	chain.Add(connection.New(connection.Config{Tenants: tenants}))
	chain.Add(controllers.New(controllers.Config{Probes: probes}))
	chain.Add(bootstrap.New(bootstrap.Config{Tenants: tenants}))
	chain.Add(accessroles.New(accessroles.Config{Tenants: tenants}))
	chain.Add(addons.New(addons.Config{Tenants: tenants, Live: objects.Live, Parses: b.parses, NodeImage: c.Gateway.NodeImage}))
	chain.Add(loadbalancers.New(loadbalancers.Config{Objects: objects, Balancers: b.balancers, Answers: b.answers, LoadBalancerOnNodes: c.LoadBalancerOnNodes}))
	chain.Add(quota.New(quota.Config{Reports: b.reports, Tenants: tenants}))
	chain.Add(rotation.New(rotation.Config{Records: records, Rewrites: b.rewrites}))
	chain.Add(backupkey.New(backupkey.Config{Records: records}))
	chain.Add(backups.New(backups.Config{Objects: objects}))
	chain.Add(move.New(move.Config{Records: records, Stores: c.Stores, Chooser: chooser, Jobs: b.moves}))
	chain.Add(cleanup.New(cleanup.Config{Objects: objects, Records: records, Stores: c.Stores, GracePeriod: c.GracePeriod}))
	return chain
}
