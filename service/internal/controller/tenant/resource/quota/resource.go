// Package quota keeps one tenant from filling the store that it shares.
package quota

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/meter"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Meters  meter.Meters
	Tenants tenantapi.Tenants
	Records tenantrecord.Records
}

// Resource is the quota step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "quota" }
