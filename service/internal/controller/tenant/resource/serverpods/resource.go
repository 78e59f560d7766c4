// Package serverpods runs a tenant's control plane: its Deployment,
// PodDisruptionBudget and NetworkPolicy.
package serverpods

import (
	"net/netip"

	networkingv1 "k8s.io/api/networking/v1"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/kube/refusal"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own, where the stores' proxies run.
	Namespace string
	// BlockedRanges are closed to the pods, but for DNS and their store.
	BlockedRanges []netip.Prefix `config:"optional"`
	// IPv4Only says that the management cluster's pods have no IPv6 address.
	IPv4Only bool `config:"optional"`
}

// Resource is the serverpods step of the chain.
type Resource struct {
	config  Config
	retries refusal.Retries
	outside []networkingv1.NetworkPolicyEgressRule
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	r := &Resource{config: config, outside: podspec.Outside(config.BlockedRanges, config.IPv4Only)}
	return r, requirement.Check(config)
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "serverpods" }
