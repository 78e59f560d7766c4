// Package space reports a store's size, and keeps room in a managed one.
package space

import (
	"sync"

	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	// Jobs runs the tasks, which may outlast a pass.
	Jobs jobs.Jobs[struct{}]
}

// Resource is the space step of the chain.
type Resource struct {
	config Config
	// memories maps a store's name to its *memory.
	memories sync.Map
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	return &Resource{config: config}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "space" }
