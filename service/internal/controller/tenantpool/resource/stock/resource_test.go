package stock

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
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, pt.Pool(2, 3)), pt.Now))
	return cc, r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	type counts struct{ Unclaimed, Ready, Claimed, Waiting int32 }
	observe := func(_ pt.World, cc *controllercontext.Context) counts {
		status := cc.Object.Status
		return counts{status.Unclaimed, status.Ready, status.Claimed, status.Waiting}
	}
	pt.Run(t, begin, observe, pt.Cases[counts]{
		"filled":      {Given: pt.With("a b claimed", pt.Template(), pt.Claim("job"), pt.Claim("next")), State: counts{2, 2, 1, 1}},
		"no template": {Given: pt.With("a"), Want: pt.Fails("invalid TemplateNotFound"), State: counts{1, 1, 0, 0}},
		"filling": {
			Given: pt.With("a starting", pt.Template()), Want: pt.Fails("waiting Provisioning"), State: counts{2, 1, 0, 0}, Says: []string{"1 of 2", "It is starting."},
		},
		"a bad edit of the template": {
			Given: pt.With("outdated refused", pt.Template()), Want: pt.Fails("invalid ProvisioningFailed"), State: counts{2, 1, 0, 0},
			Says: []string{"It is refused.", "1 of an earlier template"},
		},
		"at maxSize": {Given: pt.With("a claimed leaving", pt.Template()), Want: pt.Fails("waiting PoolFull"), State: counts{1, 1, 1, 0}},
	})
}
