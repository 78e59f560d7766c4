package tenantaccess

import (
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/controller/tenantaccess/resource/credential"
	"berth.dev/berth/service/internal/controller/tenantaccess/resource/observe"
	"berth.dev/berth/service/internal/controller/tenantaccess/resource/trust"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/tenantapi"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(config Config, checks jobs.Jobs[struct{}]) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(observe.New(observe.Config{Records: tenantrecord.Records{Objects: config.Objects, Namespace: config.Namespace}}))
	chain.Add(credential.New(credential.Config{Objects: config.Objects}))
	chain.Add(trust.New(trust.Config{Objects: config.Objects, Servers: tenantapi.Dialer{}, Jobs: checks}))
	return chain
}
