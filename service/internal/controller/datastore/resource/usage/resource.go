// Package usage counts a store's tenants, and keeps a store that has any from being deleted.
package usage

import (
	"sync"

	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
	Stores  etcd.Stores
}

// Resource is the usage step of the chain.
type Resource struct {
	config Config
	// heldAt maps the UID of a store that is being deleted to when it last had tenants.
	heldAt sync.Map
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	return &Resource{config: config}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "usage" }
