package tenant

import (
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/resource/certificates"
	"berth.dev/berth/service/internal/tenant/resource/cleanup"
	"berth.dev/berth/service/internal/tenant/resource/clusterstatus"
	"berth.dev/berth/service/internal/tenant/resource/datastore"
	"berth.dev/berth/service/internal/tenant/resource/endpoint"
	"berth.dev/berth/service/internal/tenant/resource/kubeconfig"
	"berth.dev/berth/service/internal/tenant/resource/serverpods"
	"berth.dev/berth/service/internal/tenantclient"
)

// resources is the chain. Creation and deletion both run in this order.
func resources(c Config, probes tenantclient.Probes) (chain controlloop.Resources[*controllercontext.Context]) {
	objects, keyrings := c.Objects, keyring.Keyrings{Objects: c.Objects, Namespace: c.Namespace}

	chain.Add(clusterstatus.New(clusterstatus.Config{Objects: objects, Keyrings: keyrings, Stores: c.Stores,
		Ledger: clusterstatus.NewLedger(), ImageRegistry: c.ImageRegistry, DefaultHost: c.DefaultHost}))
	chain.Add(datastore.New(datastore.Config{Client: objects.Client, Stores: c.Stores}))
	chain.Add(certificates.New(certificates.Config{Objects: objects, Keyrings: keyrings}))
	chain.Add(serverpods.New(serverpods.Config{Objects: objects, Namespace: c.Namespace, BlockedRanges: c.BlockedRanges}))
	chain.Add(endpoint.New(endpoint.Config{Objects: objects}))
	chain.Add(kubeconfig.New(kubeconfig.Config{Objects: objects, Probes: probes}))
	chain.Add(cleanup.New(cleanup.Config{Objects: objects, Keyrings: keyrings, Stores: c.Stores}))
	return chain
}
