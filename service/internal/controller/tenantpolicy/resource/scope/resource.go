// Package scope checks a policy, and finds the namespaces and tenants that it applies to.
package scope

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Reader client.Reader
	// Live reads PriorityClasses, which are not cached.
	Live client.Reader
}

// Resource is the scope step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "scope" }
