// Package handover leaves the old store, creates the TenantCluster if there is none, and lets it start.
package handover

import (
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Records tenantrecord.Records
	Stores  stores.Stores
}

// Resource is the handover step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "handover" }
