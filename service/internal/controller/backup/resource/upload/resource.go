// Package upload writes the backup to its bucket, in a job.
package upload

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/backup/source"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Secrets reads the Secrets that only a tenant's API server can decrypt.
type Secrets interface {
	StoredSecret(ctx context.Context, tenant, secret types.NamespacedName, revision int64) ([]byte, error)
}

// Config is what the resource needs.
type Config struct {
	Sources source.Sources
	Buckets bucket.Buckets
	Secrets Secrets `config:"optional"`
	Jobs    jobs.Jobs[Result]
	// Pause is the wait before the second try. Each later one is twice as long.
	Pause time.Duration
}

// Resource is the upload step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "upload" }
