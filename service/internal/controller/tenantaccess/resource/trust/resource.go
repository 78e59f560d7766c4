// Package trust sees that a tenant's API servers accept the credential of a TenantAccess, and that they no longer do when it is deleted.
// The tenant's own controller writes their file of CAs, and binds the role.
package trust

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Servers tenantapi.Servers
	Jobs    jobs.Jobs[struct{}]
}

// Resource is the trust step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "trust" }
