package acceptspec

import (
	"context"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

type state struct {
	Settings  string
	Forbidden bool
}

func TestEnsureCreated(t *testing.T) {
	invalid, forbidden := []string{"invalid ValidationFailed"}, []string{"invalid PolicyViolated"}
	spec := func(text string) func(*ft.World) {
		return func(w *ft.World) { w.Must(yaml.UnmarshalStrict([]byte(text), &w.Pool.Spec)) }
	}
	pods := func(edit func(*ft.World)) func(*ft.World) { return func(w *ft.World) { pooltest.OfPods(w); edit(w) } }
	ft.Run(t, func(w *ft.World) (s state, _ []*chain.Error) {
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Pool, w.Now))
		cc.Tenant = w.Tenant
		errs := ft.Call(w, cc, created(w))
		if len(errs) == 0 && len(cc.Taints) > 0 {
			s.Settings = fmt.Sprint(cc.Labels, " ", cc.Taints[0].ToString())
		} else if len(cc.Mirrors) > 0 {
			s.Settings = fmt.Sprint(cc.Mirrors)
		}
		s.Forbidden = cc.Forbidden
		return s, errs
	}, ft.Cases[state]{
		"loose spelling works": {
			Given: spec(`{clusterName: " Blue\n", nodeLabels: {" disk": "ssd "}, nodeTaints: [{key: " gpu", effect: "noschedule "}]}`),
			State: state{Settings: "map[disk:ssd] gpu:NoSchedule"},
		},
		"a bad selector is named": {
			Given: spec(`{hosts: {selector: {matchExpressions: [{key: a, operator: Like}]}}}`), Want: invalid, Says: []string{"spec.hosts.selector"},
		},
		"a label cannot carry a flag":  {Given: spec(`{nodeLabels: {a: "b --root-dir=/"}}`), Want: invalid, Says: []string{"spec.nodeLabels[a]"}},
		"Berth's labels are its own":   {Given: spec(`{nodeLabels: {berth.dev/claim-id: x}}`), Want: invalid, Says: []string{"Berth's own"}},
		"an unknown effect is named":   {Given: spec(`{nodeTaints: [{key: a, effect: Never}]}`), Want: invalid, Says: []string{"NoExecute"}},
		"a Node takes each taint once": {Given: spec(`{nodeTaints: [{key: a, effect: NoExecute}, {key: a, value: b, effect: NoExecute}]}`), Want: invalid},
		"an unknown tenant is named":   {Given: func(w *ft.World) { w.Tenant = nil }, Want: []string{"invalid TenantNotFound"}, Says: []string{"blue"}},

		"a policy allows pods": {Given: pooltest.OfPods},
		"pods need a policy": {Given: pods(func(w *ft.World) { w.Others = nil }), Want: forbidden, State: state{Forbidden: true},
			Says: []string{"allowPrivilegedWorkers: true"}},
		"any policy can forbid them": {Want: forbidden, State: state{Forbidden: true}, Says: []string{"TenantPolicy strict"}, Given: pods(func(w *ft.World) {
			w.Others = append(w.Others, &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "strict"},
				Spec: v1alpha1.TenantPolicySpec{AllowPrivilegedWorkers: new(false)}})
		})},
		"microVMs need none": {Given: pooltest.OfMicroVMs},
		"a mirror is respelt": {
			Given: pods(spec(`{registryMirrors: {" Docker.io": "Mirror.example.com/ "}}`)), State: state{Settings: "map[docker.io:https://mirror.example.com]"},
		},
		"a registry cannot name a folder":  {Given: pods(spec(`{registryMirrors: {../x: "https://a"}}`)), Want: invalid, Says: []string{"spec.registryMirrors"}},
		"a mirror holds no password":       {Given: pods(spec(`{registryMirrors: {a.io: "https://u:p@a"}}`)), Want: invalid, Says: []string{"without credentials"}},
		"a node needs memory":              {Given: pods(spec(`{pods: {resources: {limits: {memory: 256Mi}}}}`)), Want: invalid, Says: []string{"at least 512Mi"}},
		"a request fits the default limit": {Given: pods(spec(`{pods: {resources: {requests: {memory: 4Gi}}}}`)), Want: invalid, Says: []string{"above its limit"}},
		"IPv6 is refused": {
			Given: pods(func(w *ft.World) { w.Tenant.Spec.Network.PodCIDRs = []string{"10.244.0.0/16", "fd00::/48"} }), Want: invalid, Says: []string{"IPv6"},
		},
		"the tunnel is needed": {
			Given: pods(func(w *ft.World) { w.Tenant.Spec.Addons.Konnectivity.Enabled = new(false) }), Want: invalid, Says: []string{"spec.addons.konnectivity"},
		},
	})
}
