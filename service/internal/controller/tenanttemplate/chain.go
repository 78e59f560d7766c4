package tenanttemplate

import (
	"berth.dev/berth/service/internal/controller/tenanttemplate/controllercontext"
	"berth.dev/berth/service/internal/controller/tenanttemplate/resource/usage"
	"berth.dev/berth/service/internal/controller/tenanttemplate/resource/validity"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(config Config) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(validity.New(validity.Config{Accept: config.Accept}))
	chain.Add(usage.New(usage.Config{Objects: config.Objects}))
	return chain
}
