// Package identity settles a tenant's ID, and the store and prefix of its data.
package identity

import (
	"berth.dev/berth/service/internal/controller/tenant/storechoice"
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
	Chooser *storechoice.Chooser
}

// Resource is the identity step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "identity" }
