// Package leftovers removes from a store what no tenant needs: the copies that moves leave, and the etcd users of Berth 0.2.0.
package leftovers

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
}

// Resource is the leftovers step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "leftovers" }
