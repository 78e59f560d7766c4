// Package costlabels copies chosen labels of a tenant to its pods and disks, for tools that share out costs.
package costlabels

import (
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/requirement"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	// Keys are those of the labels.
	Keys []string `config:"optional"`
}

// Resource is the costlabels step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "costlabels" }
