package nodestatus

import (
	"context"
	"testing"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestBothMethods(t *testing.T) {
	for _, method := range []func(context.Context, *controllercontext.Context) error{new(Resource).EnsureCreated, new(Resource).EnsureDeleted} {
		ft.Run(t, func(w *ft.World) ([]string, []*chain.Error) {
			cc := pooltest.Observed(w)
			member := cc.Members(nil)[0]
			w.Must(cc.SetClaim(t.Context(), member.Host, member.Moved(v1alpha1.ClaimLeaving, w.Now.Add(-time.Minute))))
			w.Writes()
			errs := ft.Call(w, cc, method)
			return w.Writes(), errs
		}, ft.Cases[[]string]{
			"a host's claim is stored already": {Given: func(w *ft.World) { w.Member(v1alpha1.ClaimJoined, "a1") }},
			"a pod's is stored now":            {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined) }, State: []string{"status NodePool"}},
			"unless it is as it was":           {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimLeaving) }},
		})
	}
}
