// Package keep holds a pool's hosts for a deleted tenant while that can come back, and releases them once it is erased.
package keep

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Client  client.Client
	Records tenantrecord.Records
}

// Resource is the keep step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "keep" }
