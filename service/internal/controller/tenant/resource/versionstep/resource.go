// Package versionstep decides which version the control plane runs now, on its way to the spec's.
package versionstep

import "berth.dev/berth/service/internal/reconcile/requirement"

// Config is what the resource needs.
type Config struct {
	// Releases are those through which several minors may be crossed.
	Releases []string `config:"optional"`
}

// Resource is the versionstep step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "versionstep" }
