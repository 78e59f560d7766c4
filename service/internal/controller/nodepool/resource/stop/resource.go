// Package stop stops a pool's pods and microVMs with their tenant, and removes those that are released.
package stop

import (
	"time"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// GracePeriod is how long the disk of a released node is kept.
	GracePeriod time.Duration `config:"optional"`
}

// Resource is the stop step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "stop" }
