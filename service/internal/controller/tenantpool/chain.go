package tenantpool

import (
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	"berth.dev/berth/service/internal/controller/tenantpool/resource/orphans"
	"berth.dev/berth/service/internal/controller/tenantpool/resource/stock"
	"berth.dev/berth/service/internal/controller/tenantpool/resource/tenants"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(config Config) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(stock.New(stock.Config{Objects: config.Objects}))
	chain.Add(tenants.New(tenants.Config{Objects: config.Objects, CostLabels: config.CostLabels}))
	chain.Add(orphans.New(orphans.Config{Objects: config.Objects}))
	return chain
}
