// Package quota shows what the store's proxy reports of a tenant's quota and share. The proxy enforces both by itself.
package quota

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Reports proxyreport.Reports
	Tenants tenantapi.Tenants
}

// Resource is the quota step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "quota" }
