// Package nodeconfig keeps the Secret by which each of a pool's pods and microVMs is told what to do.
package nodeconfig

import (
	"net/netip"

	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// BlockedRanges may not be reached, but for AllowedRanges.
	BlockedRanges, AllowedRanges []netip.Prefix `config:"optional"`
	// Mirrors are those that the chart gives every pool.
	Mirrors map[string]string   `config:"optional"`
	Gateway gatewayname.Gateway `config:"optional"`
}

// Resource is the nodeconfig step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "nodeconfig" }
