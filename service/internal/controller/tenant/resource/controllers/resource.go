// Package controllers finds out whether a tenant's controller manager and scheduler act.
package controllers

import (
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	// Probes are those that the kubeconfig resource starts and stops.
	Probes tenantapi.Probes
}

// Resource is the controllers step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "controllers" }
