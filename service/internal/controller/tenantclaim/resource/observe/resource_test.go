package observe

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Claim("job")), pt.Now))
	return cc, r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	type found struct {
		Pool, Template, Tenant bool
		Ready, Policies        int
	}
	observe := func(_ pt.World, cc *controllercontext.Context) found {
		return found{cc.Pool != nil, cc.Template != nil, cc.Tenant != nil, len(cc.Stock.Ready()), len(cc.Policies)}
	}
	pt.Run(t, begin, observe, pt.Cases[found]{
		"all": {
			Given: pt.With("a claimed", pt.Pool(1, 0), pt.Template(), &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}}),
			State: found{true, true, true, 1, 1},
		},
		"the tenant outlives its pool": {Given: pt.With("claimed"), State: found{Tenant: true}},
	})
}
