package controlplane

import (
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/controlplane/resource/initialization"
	"berth.dev/berth/service/internal/controller/capi/controlplane/resource/mirror"
	"berth.dev/berth/service/internal/controller/capi/controlplane/resource/secrets"
	"berth.dev/berth/service/internal/controller/capi/controlplane/resource/tenantcluster"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(objects owned.Objects, records tenantrecord.Records) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(tenantcluster.New(tenantcluster.Config{Objects: objects, Records: records}))
	chain.Add(mirror.New(mirror.Config{Reader: objects.Client}))
	chain.Add(secrets.New(secrets.Config{Objects: objects, Records: records}))
	chain.Add(initialization.New(initialization.Config{Client: objects.Client}))
	return chain
}
