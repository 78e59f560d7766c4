// Package binding gives a claim one tenant, and deletes that with the claim.
//
// The binding is one label on the tenant, written by compare-and-swap and never removed. The claim's status only repeats it.
// So no tenant goes to two claims, and none is lost, wherever the operator stops.
package binding

import (
	"berth.dev/berth/service/internal/kube/costlabel"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects    owned.Objects
	CostLabels costlabel.Keys `config:"optional"`
}

// Resource is the binding step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "binding" }
