package tenanttest

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/proxyreport"
)

// Reports is a simulated proxyreport.Reports.
type Reports struct {
	// Tenant is the report on any tenant. It is not known while its quota is 0.
	Tenant proxyreport.Tenant
	// Observed is true from Observe until Forget.
	Observed bool
}

// Observe implements proxyreport.Reports.
func (r *Reports) Observe(types.NamespacedName, string, string) (proxyreport.Tenant, bool) {
	r.Observed = true
	return r.Tenant, r.Tenant.Quota > 0
}

// Forget implements proxyreport.Reports.
func (r *Reports) Forget(types.NamespacedName) { r.Observed = false }

// Domain returns that of the simulated management cluster.
func Domain(context.Context) (string, error) { return "cluster.local", nil }

var proxyKeys = sync.OnceValue(func() pki.Bundle {
	keys := pki.Bundle{}
	if err := keys.AddCA(proxyca.Pair, "simulated-proxies", Now); err != nil {
		panic(err)
	}
	return keys
})
