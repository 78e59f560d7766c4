// Package bootstrap keeps inside a tenant what "kubeadm join" reads, and the
// endpoints of default/kubernetes.
package bootstrap

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Tenants tenantapi.Tenants
}

// Resource is the bootstrap step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "bootstrap" }
