// Package placement chooses the hosts that a pool claims, replaces and releases.
package placement

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/workers/claims"
)

// Config is what the resource needs.
type Config struct {
	Claims *claims.Claims
}

// Resource is the placement step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "placement" }
