// Package addons keeps inside a tenant CoreDNS, kube-proxy, the tunnel's agent, what pods and microVMs need as nodes, and the user's manifests.
package addons

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the resource needs.
type Config struct {
	// NodeImage is Berth's own image, for the proxy on the nodes of tenants behind the gateway.
	NodeImage string `config:"optional"`
	Tenants   tenantapi.Tenants
	// Live reads the sources of manifests, which are not cached.
	Live client.Reader
	// Parses parses each tenant's manifests, and holds the result until they change.
	Parses jobs.Jobs[tenantapi.Set]
}

// Resource is the addons step of the chain.
type Resource struct{ config Config }

// New checks config and returns the resource.
func New(config Config) (*Resource, error) { return &Resource{config}, requirement.Check(config) }

// Name implements chain.Resource.
func (*Resource) Name() string { return "addons" }
