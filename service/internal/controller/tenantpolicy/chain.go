package tenantpolicy

import (
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	"berth.dev/berth/service/internal/controller/tenantpolicy/resource/admission"
	"berth.dev/berth/service/internal/controller/tenantpolicy/resource/quotas"
	"berth.dev/berth/service/internal/controller/tenantpolicy/resource/scope"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(objects owned.Objects) (chain controlloop.Resources[*controllercontext.Context]) {
	chain.Add(admission.New(admission.Config{Objects: objects}))
	chain.Add(scope.New(scope.Config{Reader: objects.Client, Live: objects.Live}))
	chain.Add(quotas.New(quotas.Config{Objects: objects}))
	return chain
}
