// Package initialization tells Cluster API a control plane's endpoint, and that it may go on.
package initialization

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Client client.Client
}

// Resource is the initialization step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "initialization" }
