// Package validity checks a template as the spec of a tenant, so that a mistake shows before any tenant has it.
package validity

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	// Accept validates the spec of a tenant.
	Accept func(*v1alpha1.TenantClusterSpec) (*v1alpha1.TenantClusterSpec, error)
}

// Resource is the validity step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "validity" }
