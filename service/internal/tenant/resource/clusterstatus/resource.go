// Package clusterstatus observes a tenant, and stores the facts that the other
// resources act on: the accepted spec, identity, store, components and address.
package clusterstatus

import (
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects  owned.Objects
	Keyrings keyring.Keyrings
	Stores   etcd.Stores
	// Ledger holds the placements that the cache may not show yet.
	Ledger *Ledger
	// ImageRegistry is what new tenants pin.
	ImageRegistry string
	// DefaultHost is advertised for NodePort tenants that name no host.
	DefaultHost string `config:"optional"`
}

// Resource is the clusterstatus step of the chain.
type Resource struct {
	config Config
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	if err := requirement.Check(config); err != nil {
		return nil, err
	}
	return &Resource{config: config}, nil
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "clusterstatus" }
