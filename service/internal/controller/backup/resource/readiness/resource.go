// Package readiness keeps a backup Pending until its tenant, store and Secrets are there.
package readiness

import (
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/backup/source"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Sources source.Sources
	Buckets bucket.Buckets
}

// Resource is the readiness step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "readiness" }
