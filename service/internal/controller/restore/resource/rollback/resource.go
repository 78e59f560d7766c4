// Package rollback undoes a restore that ends before the switch, so that the tenant starts again on its old data.
package rollback

import (
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Records  tenantrecord.Records
	Stores   stores.Stores
	Readings jobs.Jobs[controllercontext.Backup]
	Copies   jobs.Jobs[struct{}]
}

// Resource is the rollback step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "rollback" }
