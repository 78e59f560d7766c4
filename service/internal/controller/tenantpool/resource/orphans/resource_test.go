package orphans

import (
	"context"
	"testing"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Pool(1, 0)), pt.Now))
	// The cache shows no claim.
	cc.Stock = w.Stock()
	return cc, r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	pt.Run(t, begin, func(w pt.World, _ *controllercontext.Context) int { return w.Stock().Total }, pt.Cases[int]{
		"the claim has gone":  {Given: pt.With("a claimed"), Want: pt.Wrote("delete TenantCluster claimed"), State: 1},
		"the cache is behind": {Given: pt.With("claimed", pt.Claim("job")), State: 1},
		"it is protected":     {Given: pt.With("claimed-protected"), State: 1},
	})
}
