// Package proxyreport is what a store's proxies tell the operator about their tenants.
package proxyreport

import (
	"cmp"
	"time"
)

// The gRPC method that returns a [Report], as JSON in a BytesValue.
const (
	Service = "berth.v1.StoreProxy"
	Method  = "Report"
)

// The causes for which a tenant's writes are delayed.
const (
	// Rate means that it writes much while its neighbours write too.
	Rate = "Rate"
	// History means that its recent writes take up its share of the store's room.
	History = "History"
)

// Report is one replica's, by the ID of each tenant.
type Report map[string]Tenant

// Tenant is what is known of one tenant.
type Tenant struct {
	// Used is known once Quota is not 0. Both are in bytes.
	Used  int64 `json:"used,omitempty"`
	Quota int64 `json:"quota,omitempty"`
	// Refused is how many more bytes the last write that was lately refused would have taken.
	Refused int64 `json:"refused,omitempty"`
	// Throttled is the cause if writes were lately delayed. Delay adds up how long all have waited.
	Throttled string        `json:"throttled,omitempty"`
	Delay     time.Duration `json:"delay,omitempty"`
}

// Full reports whether the quota holds back the tenant's writes.
func (t Tenant) Full() bool { return t.Used+max(t.Refused, t.Quota/100) > t.Quota }

// merge adds another replica's view. Each counts all of the data, and only its own refusals and delays.
func (t Tenant) merge(other Tenant) Tenant {
	return Tenant{
		Used: max(t.Used, other.Used), Quota: max(t.Quota, other.Quota), Refused: max(t.Refused, other.Refused),
		Throttled: min(cmp.Or(t.Throttled, other.Throttled), cmp.Or(other.Throttled, t.Throttled)),
	}
}
