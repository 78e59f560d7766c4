// Package tunnel runs a tenant's Konnectivity servers, which nodes dial and
// through which the API servers reach nodes and webhooks.
//
// The servers are pods of their own, so replacing an API server breaks no
// tunnel, and a new API server has one from its first request.
package tunnel

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
}

// Resource is the tunnel step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "tunnel" }
