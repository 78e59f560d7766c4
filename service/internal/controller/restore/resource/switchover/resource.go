// Package switchover keeps the old data, and makes the staged data the tenant's, in one write of its keyring.
package switchover

import (
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
	Stores  stores.Stores
}

// Resource is the switchover step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "switchover" }
