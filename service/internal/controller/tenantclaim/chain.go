package tenantclaim

import (
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/controller/tenantclaim/resource/binding"
	"berth.dev/berth/service/internal/controller/tenantclaim/resource/expiry"
	"berth.dev/berth/service/internal/controller/tenantclaim/resource/kubeconfig"
	"berth.dev/berth/service/internal/controller/tenantclaim/resource/observe"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(config Config) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(observe.New(observe.Config{Objects: config.Objects}))
	chain.Add(expiry.New(expiry.Config{Objects: config.Objects}))
	chain.Add(binding.New(binding.Config{Objects: config.Objects, CostLabels: config.CostLabels}))
	chain.Add(kubeconfig.New(kubeconfig.Config{Objects: config.Objects}))
	return chain
}
