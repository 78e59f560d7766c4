package tenanttest

import (
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/tenantclient"
)

// Probes is a simulated tenantclient.Probes. It makes no request, and by default every tenant answers.
type Probes struct {
	Result tenantclient.Result
	// Pending withholds the result.
	Pending bool
	// Target is what is being probed, or empty.
	Target tenantclient.Target
}

// Observe implements tenantclient.Probes.
func (p *Probes) Observe(_ types.NamespacedName, target tenantclient.Target) (tenantclient.Result, bool) {
	p.Target = target
	return p.Result, !p.Pending
}

// Forget implements tenantclient.Probes.
func (p *Probes) Forget(types.NamespacedName) { p.Target = tenantclient.Target{} }
