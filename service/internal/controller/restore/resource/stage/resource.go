// Package stage copies the backup into the store, beside the old data.
package stage

import (
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Stores stores.Stores
	Copies jobs.Jobs[struct{}]
}

// Resource is the stage step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "stage" }
