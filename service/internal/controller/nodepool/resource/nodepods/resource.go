// Package nodepods runs a pool's pods and microVMs, each as a Deployment of one pod.
package nodepods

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

// Resource is the nodepods step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "nodepods" }
