// Package usage counts a store's tenants, and keeps a store that has any from being deleted.
package usage

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
	Reports proxyreport.Reports
}

// Resource is the usage step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "usage" }
