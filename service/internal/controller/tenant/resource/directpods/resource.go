// Package directpods brings the control planes that Berth 0.2.0 made behind their store's proxy, a few at a time.
package directpods

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Resource is the directpods step of the chain.
type Resource struct {
	mutex sync.Mutex
	// turns has when each tenant's replacement began.
	turns map[types.UID]time.Time
}

// New returns the resource.
func New() (*Resource, error) { return &Resource{turns: map[types.UID]time.Time{}}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "directpods" }
