// Package inspection asks each member of a store about itself.
package inspection

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
)

// Config is what the resource needs.
type Config struct {
	Stores etcd.Stores
	// Namespace is Berth's own.
	Namespace string
}

// Resource is the inspection step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "inspection" }
