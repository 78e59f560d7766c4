// Package startturn has a control plane that is to start wait for its turn.
package startturn

import (
	"berth.dev/berth/service/internal/controller/tenant/startqueue"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Queue *startqueue.Queue
}

// Resource is the startturn step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "startturn" }
