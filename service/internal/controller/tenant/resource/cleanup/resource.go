// Package cleanup prunes the objects that a tenant's spec no longer asks for,
// and keeps or erases the data and keys of a deleted tenant.
package cleanup

import (
	"time"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Records tenantrecord.Records
	Stores  etcd.Stores
	// GracePeriod is how long a deleted tenant is kept.
	GracePeriod time.Duration `config:"optional"`
}

// Resource is the cleanup step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "cleanup" }
