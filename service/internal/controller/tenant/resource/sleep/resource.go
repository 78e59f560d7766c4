// Package sleep decides when a tenant goes to sleep, when it wakes, and when it runs for maintenance. The steps that stop a hibernated tenant do the rest.
package sleep

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Tenants tenantapi.Tenants
}

// Resource is the sleep step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "sleep" }
