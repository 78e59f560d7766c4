package poolstatus

import (
	"context"
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Members    int
	NodesKnown bool
	Settings   string
}

func calling(method func(*Resource, context.Context, *controllercontext.Context) error) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Objects: w.Objects, Claims: w.Claims, Workers: w.Workers})
		w.Must(err)
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Pool, w.Now))
		errs := ft.Call(w, cc, func(ctx context.Context, cc *controllercontext.Context) error { return method(r, ctx, cc) })
		s := state{Members: len(cc.Members(nil)), NodesKnown: cc.Nodes.Known}
		if len(errs) == 0 && len(cc.Taints) > 0 {
			s.Settings = fmt.Sprint(cc.Labels, " ", cc.Taints[0].ToString())
		}
		return s, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	known, invalid, waits := state{NodesKnown: true}, []string{"invalid ValidationFailed"}, []string{"waiting TenantUnavailable"}
	spec := func(text string) func(*ft.World) {
		return func(w *ft.World) { w.Must(yaml.UnmarshalStrict([]byte(text), &w.Pool.Spec)) }
	}
	ft.Run(t, calling((*Resource).EnsureCreated), ft.Cases[state]{
		"only its own claims are members": {
			Given: func(w *ft.World) {
				w.Free("a0")
				w.Member(v1alpha1.ClaimJoined, "a1", "a2").Status.Claim.Owner.UID = "an earlier pool of the name"
			},
			State: state{Members: 1, NodesKnown: true},
		},
		"loose spelling works": {
			Given: spec(`{clusterName: " Blue\n", nodeLabels: {" disk": "ssd "}, nodeTaints: [{key: " gpu", effect: "noschedule "}]}`),
			State: state{NodesKnown: true, Settings: "map[disk:ssd] gpu:NoSchedule"},
		},
		"a bad selector is named": {
			Given: spec(`{hosts: {selector: {matchExpressions: [{key: a, operator: Like}]}}}`), Want: invalid, State: known, Says: []string{"spec.hosts.selector"},
		},
		"a label cannot carry a flag": {Given: spec(`{nodeLabels: {a: "b --root-dir=/"}}`), Want: invalid, State: known, Says: []string{"spec.nodeLabels[a]"}},
		"Berth's labels are its own":  {Given: spec(`{nodeLabels: {berth.dev/claim-id: x}}`), Want: invalid, State: known, Says: []string{"Berth's own"}},
		"an unknown effect is named":  {Given: spec(`{nodeTaints: [{key: a, effect: Never}]}`), Want: invalid, State: known, Says: []string{"NoExecute"}},
		"a Node takes each taint once": {
			Given: spec(`{nodeTaints: [{key: a, effect: NoExecute}, {key: a, value: b, effect: NoExecute}]}`), Want: invalid, State: known,
		},
		"an unknown tenant is named": {Given: func(w *ft.World) { w.Tenant = nil }, Want: []string{"invalid TenantNotFound"}, Says: []string{"blue"}},
		"hibernation holds the pool": {Given: func(w *ft.World) { w.Tenant.Spec.Hibernated = true }, Want: waits, Says: []string{"hibernated"}},
		"so does an unready tenant":  {Given: func(w *ft.World) { w.Tenant.Status.Conditions = nil }, Want: waits, Says: []string{"not Ready"}},
		"so do unknown Nodes":        {Given: func(w *ft.World) { w.Workers.Down = true }, Want: waits, Says: []string{"simulated outage"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling((*Resource).EnsureDeleted), ft.Cases[state]{
		"it needs no tenant and no valid spec": {
			Given: func(w *ft.World) {
				w.Member(v1alpha1.ClaimJoined, "a1")
				w.Tenant, w.Pool.Spec.NodeLabels = nil, map[string]string{"!": ""}
			},
			State: state{Members: 1},
		},
	})
}
