package tenanttest

import (
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/etcd"
)

// Meters is a simulated meter.Meters.
type Meters struct {
	// Used is the size of any tenant, unless Pending withholds it.
	Used    int64
	Pending bool
	// Measuring is true from Observe until Forget.
	Measuring bool
}

// Observe implements meter.Meters.
func (m *Meters) Observe(types.NamespacedName, etcd.Quotas, string) (int64, bool) {
	m.Measuring = true
	return m.Used, !m.Pending
}

// Forget implements meter.Meters.
func (m *Meters) Forget(types.NamespacedName) { m.Measuring = false }
