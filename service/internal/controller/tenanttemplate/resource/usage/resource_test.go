package usage

import (
	"context"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenanttemplate/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Template()), pt.Now))
	return cc, r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	plain := func(name, template string) *v1alpha1.TenantCluster {
		tenant := pt.Tenant(name)
		tenant.Labels, tenant.Spec.TemplateName = nil, template
		return tenant
	}
	counts := func(_ pt.World, cc *controllercontext.Context) [2]int32 {
		return [2]int32{cc.Object.Status.Tenants, cc.Object.Status.OutdatedTenants}
	}
	pt.Run(t, begin, counts, pt.Cases[[2]int32]{
		"its own":                  {Given: pt.With("", plain("a", "ci"), plain("outdated", "ci"), plain("b", "other")), State: [2]int32{2, 1}},
		"a pool's need no rollout": {Given: pt.With("outdated"), State: [2]int32{1, 0}},
	})
}
