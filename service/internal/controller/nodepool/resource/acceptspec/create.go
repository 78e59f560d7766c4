package acceptspec

import (
	"context"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated ends the pass, so that no worker is touched, unless the spec is valid and names a tenant.
// A policy only keeps pods from being started, so a pool that it forbids can still shrink.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	if err := acceptSpec(cc); err != nil {
		return err
	}
	if cc.Tenant == nil {
		return chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"TenantCluster %s does not exist in this namespace; create it, or make another NodePool with the right clusterName", poolkey.Tenant(cc.Object).Name)
	}
	if !cc.RunsNodes() {
		return nil
	}
	if err := suits(cc.Tenant.Name, cc.TenantSpec()); err != nil {
		return err
	}
	if cc.Policies, err = policies.Of(ctx, r.config.Objects, cc.Object.Namespace); err != nil {
		return err
	}
	if refusal := cc.Policies.PrivilegedWorkers(); refusal != "" && cc.Object.Spec.Pods != nil {
		cc.Forbidden = true
		cc.Report(chain.Invalid(v1alpha1.ReasonPolicyViolated, "%s", refusal))
	}
	cc.Template = nodespec.Template(cc.Object, cc.Tenant)
	return nil
}

// suits says why a tenant cannot have pods or microVMs as nodes, if so.
func suits(name string, tenant *v1alpha1.TenantClusterSpec) error {
	refuse := func(format string) error { return chain.Invalid(v1alpha1.ReasonValidationFailed, format, name) }
	switch network := tenant.Network; {
	case len(network.PodCIDRs) != 1 || strings.Contains(network.PodCIDRs[0], ":"):
		return refuse("tenant %s has an IPv6 range, and nodes that are pods or microVMs have only IPv4; use hosts, or another tenant")
	case !poolkey.NodeNetwork(network).IsValid():
		return refuse("the ranges of tenant %s leave no private /16 for its nodes; use another tenant, with smaller ranges")
	case !tenant.Addons.Konnectivity.On():
		return refuse("tenant %s has the tunnel turned off, which is its API server's only way to pods and microVMs; turn on spec.addons.konnectivity")
	}
	return nil
}

// EnsureDeleted does nothing: a deletion goes on whatever the spec is like.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
