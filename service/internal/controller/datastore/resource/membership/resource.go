// Package membership grows a managed store, replaces a member that is lost, and restarts outdated ones in turn.
package membership

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own.
	Namespace string
}

// Resource is the membership step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "membership" }
