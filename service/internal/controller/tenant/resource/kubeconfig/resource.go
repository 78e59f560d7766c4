// Package kubeconfig publishes a tenant's admin kubeconfig, and proves that it works.
package kubeconfig

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Probes  tenantapi.Probes
}

// Resource is the kubeconfig step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "kubeconfig" }
