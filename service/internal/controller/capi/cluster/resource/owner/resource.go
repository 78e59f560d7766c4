// Package owner ties a BerthCluster's life to its Cluster's.
package owner

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Reader client.Reader
}

// Resource is the owner step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "owner" }
