// Package loadbalancers gives a tenant's Services of type LoadBalancer the management cluster's load balancers, where its nodes are pods or microVMs.
package loadbalancers

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Objects   owned.Objects
	Balancers tenantapi.Balancers
	// Answers writes the statuses of each tenant's Services.
	Answers jobs.Jobs[struct{}]
	// LoadBalancerOnNodes says that a load balancer takes its port on every node.
	LoadBalancerOnNodes bool `config:"optional"`
}

// Resource is the loadbalancers step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "loadbalancers" }
