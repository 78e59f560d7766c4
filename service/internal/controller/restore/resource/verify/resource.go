// Package verify finds the backup, or the kept data that an undo asks for, and reads all of it before anything is changed.
package verify

import (
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects  owned.Objects
	Stores   stores.Stores
	Buckets  bucket.Buckets
	Readings jobs.Jobs[controllercontext.Backup]
}

// Resource is the verify step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "verify" }
