// Package datastore opens a tenant's store, and claims its ID there.
package datastore

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records tenantrecord.Records
	Stores  etcd.Stores
}

// Resource is the datastore step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "datastore" }
