package poolstatus

import (
	"cmp"
	"context"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/nodepool/controllercontext"
	"berth.dev/berth/service/internal/poolkey"
	"berth.dev/berth/service/internal/tenantclient"
)

// EnsureCreated ends the pass, so that no host is touched, unless the spec is valid and the tenant serves.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.observe(ctx, cc); err != nil {
		return err
	}
	if err := acceptSpec(cc); err != nil {
		return err
	}
	tenant, name := cc.Tenant, poolkey.Tenant(cc.Object).Name
	if tenant == nil {
		return chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"TenantCluster %s does not exist in this namespace; create it, or make another NodePool with the right clusterName", name)
	}
	if why := poolkey.Unavailable(tenant); why != "" {
		cc.Nodes = tenantclient.Nodes{}
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "the pool does nothing while tenant %s %s", name, why)
	}
	if !cc.Nodes.Known {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for the Nodes of tenant %s: %s", name, cmp.Or(cc.Nodes.Failure, "they have yet to be listed"))
	}
	cc.Object.Status.Version = tenant.Status.Version
	return nil
}

func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) error {
	cc.Object.Status.ID = poolkey.ID(cc.Object)
	name := poolkey.Tenant(cc.Object)
	// The cache is enough: a tenant that it has yet to show will start another pass.
	tenant := &v1alpha1.TenantCluster{}
	if err := r.config.Reader.Get(ctx, name, tenant); client.IgnoreNotFound(err) != nil {
		return microerror.Mask(err)
	} else if err == nil {
		cc.Tenant, cc.Nodes = tenant, r.config.Workers.Nodes(name)
	}
	var err error
	cc.Hosts, err = r.config.Claims.Hosts(ctx, name.Namespace)
	cc.Observed = err == nil
	return err
}
