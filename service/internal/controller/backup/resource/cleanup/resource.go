// Package cleanup erases the file of a deleted backup, if its policy says so.
package cleanup

import (
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Buckets bucket.Buckets
	Jobs    jobs.Jobs[struct{}]
}

// Resource is the cleanup step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "cleanup" }
