package poolstatus

import (
	"context"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated ends the pass of a pool that goes with its namespace.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.observe(ctx, cc); err != nil || !cc.NamespaceDeleted {
		return err
	}
	return chain.Waiting(v1alpha1.ReasonTerminating, "the namespace is being deleted, and the pool's machines stay as they are")
}

func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) error {
	cc.Object.Status.ID = poolkey.ID(cc.Object)
	name := poolkey.Tenant(cc.Object)
	// The cache is enough: a tenant that it has yet to show will start another pass.
	tenant := &v1alpha1.TenantCluster{}
	if err := r.config.Objects.Client.Get(ctx, name, tenant); client.IgnoreNotFound(err) != nil {
		return microerror.Mask(err)
	} else if err == nil {
		cc.Tenant, cc.Nodes = tenant, r.config.Workers.Nodes(name)
	}
	if cc.Kind = r.config.Hosts; cc.RunsNodes() {
		cc.Kind = r.config.Pods
	}
	err := cc.Kind.Observe(ctx, cc)
	if err != nil {
		return err
	}
	cc.Observed = true
	bind(cc)
	// Only a deletion, of the pool or of a Host, can be the namespace's doing.
	if cc.Object.DeletionTimestamp != nil || len(cc.Members(func(m controllercontext.Member) bool { return m.DeletionTimestamp != nil })) > 0 {
		cc.NamespaceDeleted, err = hostkey.NamespaceDeleted(ctx, r.config.Objects.Live, cc.Object)
	}
	return err
}
