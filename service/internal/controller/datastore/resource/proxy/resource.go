// Package proxy runs a store's proxy: its keys, Deployment, Service, NetworkPolicy and PodDisruptionBudget.
package proxy

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores
	// Namespace and Image are Berth's own.
	Namespace string
	Image     podspec.Image
	// AssignedUserIDs says that the cluster gives each pod its user.
	AssignedUserIDs bool `config:"optional"`
}

// Resource is the proxy step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "proxy" }
