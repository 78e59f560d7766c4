// Package health turns on auth in a managed store, and proves that a store can hold tenants.
package health

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores
}

// Resource is the health step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "health" }
