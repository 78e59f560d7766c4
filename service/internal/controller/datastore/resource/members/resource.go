// Package members runs a managed store: its StatefulSet, Services, NetworkPolicy and PodDisruptionBudget.
package members

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own.
	Namespace string
	// Image is etcd's.
	Image string
	// Seeder sets the first revision of a new member.
	Seeder podspec.Image
	// AssignedUserIDs says that the cluster gives each pod its user.
	AssignedUserIDs bool `config:"optional"`
}

// Resource is the members step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "members" }
