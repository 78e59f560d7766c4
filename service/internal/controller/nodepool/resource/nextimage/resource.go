// Package nextimage sees that a version's image can be pulled, before a pod or a microVM is drained for it.
package nextimage

import (
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/controller/nodepool/podfault"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects  owned.Objects
	Settings nodespec.Settings
	Faults   *podfault.Faults
}

// Resource is the nextimage step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "nextimage" }
