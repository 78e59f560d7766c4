// Package heartbeat copies what an agent reports to its Host's status, and judges whether it is alive.
package heartbeat

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Pulses  *Pulses
	// Mirror is used by hosts that name none.
	Mirror string
}

// Resource is the heartbeat step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "heartbeat" }
