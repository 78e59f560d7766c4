// Package address decides which addresses a tenant advertises, for its API and for its tunnel.
package address

import (
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// DefaultHost is advertised for NodePort tenants that name no host.
	DefaultHost string `config:"optional"`
	// LoadBalancerOnNodes says that a load balancer takes its port on every node.
	LoadBalancerOnNodes bool                `config:"optional"`
	Gateway             gatewayname.Gateway `config:"optional"`
}

// Resource is the address step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "address" }
