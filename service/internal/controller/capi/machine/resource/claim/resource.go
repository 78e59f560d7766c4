// Package claim claims a BerthMachine's host, and releases it.
package claim

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/workers/claims"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Claims  *claims.Claims
}

// Resource is the claim step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "claim" }
