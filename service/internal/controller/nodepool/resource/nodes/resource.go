// Package nodes does a pool's work inside the tenant: tokens, labels and taints, drains, and the removal of Nodes.
package nodes

import (
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Workers tenantapi.Workers
	Rounds  *rounds.Rounds
}

// Resource is the nodes step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "nodes" }
