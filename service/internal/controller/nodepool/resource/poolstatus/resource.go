// Package poolstatus observes a pool's tenant, Nodes and workers.
package poolstatus

import (
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Workers tenantapi.Workers
	// Hosts and Pods are the kinds of worker. Pods also runs microVMs.
	Hosts, Pods controllercontext.Kind
}

// Resource is the poolstatus step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "poolstatus" }
