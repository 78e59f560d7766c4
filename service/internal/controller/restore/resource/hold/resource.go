// Package hold claims the tenant in its keyring, and waits until its control plane has stopped.
package hold

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Records tenantrecord.Records
	Copies  jobs.Jobs[struct{}]
}

// Resource is the hold step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "hold" }
