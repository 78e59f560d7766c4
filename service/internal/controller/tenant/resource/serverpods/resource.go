// Package serverpods runs a tenant's control plane: its Deployment,
// PodDisruptionBudget and NetworkPolicy.
package serverpods

import (
	"net/netip"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own, where managed stores run.
	Namespace string
	// BlockedRanges are closed to the pods, but for DNS and their store.
	BlockedRanges []netip.Prefix `config:"optional"`
}

// Resource is the serverpods step of the chain.
type Resource struct {
	config  Config
	retries retries
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	return &Resource{config: config, retries: retries{tenants: map[types.UID]retry{}}}, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "serverpods" }
