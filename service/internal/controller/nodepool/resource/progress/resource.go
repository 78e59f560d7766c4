// Package progress moves a pool's claims on, by what their agents and Nodes report and by the clock.
package progress

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/workers/claims"
)

// Config is what the resource needs.
type Config struct {
	Claims *claims.Claims
}

// Resource is the progress step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "progress" }
