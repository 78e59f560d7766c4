// Package isolation keeps the NetworkPolicy of a pool's pods and microVMs.
package isolation

import (
	"net/netip"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// BlockedRanges may not be reached, but for AllowedRanges.
	BlockedRanges, AllowedRanges []netip.Prefix `config:"optional"`
}

// Resource is the isolation step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "isolation" }
