// Package acceptspec decides which spec a tenant runs by. A new one must be valid, fit the tenant's
// past, name only objects that exist, and keep the policies of its namespace.
package acceptspec

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own, in which no tenant may run.
	Namespace string
	// Components are the images that new tenants pin.
	Components v1alpha1.Components
	// Releases are those through which several minors may be crossed.
	Releases []string            `config:"optional"`
	Gateway  gatewayname.Gateway `config:"optional"`
}

// Resource is the acceptspec step of the chain.
type Resource struct {
	config Config

	mutex sync.Mutex
	// admitted has when each new tenant was given a place in its namespace, which the cache may not show yet.
	admitted map[types.UID]time.Time
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	return &Resource{config: config, admitted: map[types.UID]time.Time{}}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "acceptspec" }
