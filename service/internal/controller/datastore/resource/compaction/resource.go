// Package compaction tells tenants' API servers which history is old. An API server that compacts its own store
// knows that. These may not compact, and would go on answering for old revisions from their caches.
package compaction

import "sync"

// Resource is the compaction step of the chain.
type Resource struct {
	// due maps a store's name to the time of its next announcement.
	due sync.Map
}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "compaction" }
