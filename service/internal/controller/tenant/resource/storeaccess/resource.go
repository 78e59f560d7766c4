// Package storeaccess lets a tenant's pods use their store: it keeps the record by which the proxy admits them, and the name that leads there.
package storeaccess

import (
	"context"
	"sync"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own, and Domain returns the management cluster's.
	Namespace string
	Domain    func(context.Context) (string, error)
}

// Resource is the storeaccess step of the chain.
type Resource struct {
	config Config
	// admitted maps a tenant's UID to a digest of what its store was last told.
	admitted sync.Map
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	return &Resource{config: config}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "storeaccess" }
