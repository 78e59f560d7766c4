package template

import (
	"cmp"
	"encoding/json"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 200) }

func ensure(w *tt.World) tt.Method {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

// state is what the tenant asks for in the end.
type state struct {
	Version    string
	TTL        time.Duration
	Sleeps     bool
	CanGoBack  bool
	Unresolved bool
}

func observe(_ *tt.World, pass tt.Pass) state {
	asked, copied := tenantstate.Asked(pass.Object), pass.Object.Status.Template
	return state{
		Version: asked.Version, TTL: cmp.Or(asked.TTL, &metav1.Duration{}).Duration, Sleeps: asked.Sleep.After != nil,
		CanGoBack: copied != nil && copied.Previous != nil, Unresolved: pass.TemplateFault != nil,
	}
}

// named has a tenant name the template as it is now.
func named(w *tt.World) {
	minute := &metav1.Duration{Duration: time.Minute}
	w.Tenant.Spec, w.Tenant.Annotations = v1alpha1.TenantClusterSpec{TemplateName: "standard"}, map[string]string{}
	w.Put(&v1alpha1.TenantTemplate{ObjectMeta: metav1.ObjectMeta{Name: "standard"}, Spec: v1alpha1.TenantTemplateSpec{
		Tenant: v1alpha1.TenantClusterSpec{Version: "new", TTL: minute, Sleep: v1alpha1.Sleep{After: minute}},
	}})
}

const earlier = `{"tenant": {"version": "old", "ttl": "1h"}}`

func outdated(annotations ...string) func(*tt.World) {
	return func(w *tt.World) {
		w.Running()
		named(w)
		w.Inherit(earlier)
		for _, name := range annotations {
			w.Tenant.Annotations[name] = "set"
		}
	}
}

func TestEnsureCreated(t *testing.T) {
	const refresh, rollout = v1alpha1.RefreshComponentsAnnotation, v1alpha1.RolloutAnnotation
	again, whole := tt.Result{RequeueAfter: 1}, state{Version: "new", TTL: time.Minute, Sleeps: true}
	old, refreshed := state{Version: "old", TTL: time.Hour}, state{Version: "new", TTL: time.Hour, Sleeps: true}
	gone := func(w *tt.World) { w.Remove(&v1alpha1.TenantTemplate{ObjectMeta: metav1.ObjectMeta{Name: "standard"}}) }
	pooled := func(claim string) func(*tt.World) {
		return func(w *tt.World) {
			named(w)
			w.Tenant.Labels = map[string]string{v1alpha1.TenantPoolLabel: "ci", v1alpha1.TenantClaimLabel: claim}
		}
	}
	tt.Run(t, ensure, observe, tt.Cases[state]{
		"no template":                          {State: state{Version: tt.Version}},
		"a new tenant":                         {Given: named, Want: again, State: whole},
		"nothing has changed":                  {Given: named, Then: func(*tt.World) {}, State: whole},
		"a missing template":                   {Given: func(w *tt.World) { named(w); gone(w) }, State: state{Unresolved: true}},
		"one that has not run follows an edit": {Given: func(w *tt.World) { named(w); w.Inherit(earlier) }, Want: again, State: whole},
		"one that has run does not":            {Given: outdated(), Want: again, State: old},
		"a refresh brings all but the ttl":     {Given: outdated(refresh), Want: again, State: refreshed},
		"a refresh without the template":       {Given: func(w *tt.World) { outdated(refresh)(w); gone(w) }, Want: again, State: old},
		"a rollout keeps a way back": {
			Given: outdated(refresh, rollout), Want: again, State: state{Version: "new", TTL: time.Hour, Sleeps: true, CanGoBack: true},
		},
		"until it lets go": {Given: outdated(refresh, rollout), Then: func(w *tt.World) { delete(w.Tenant.Annotations, rollout) }, State: refreshed},
		"or takes it back": {
			Given: outdated(refresh, rollout), Then: func(w *tt.World) { w.Tenant.Annotations[v1alpha1.TakenBackAnnotation] = "now" }, Want: again, State: old,
		},
		"another name that is missing": {
			Given: func(w *tt.World) { outdated()(w); w.Tenant.Spec.TemplateName = "typo" }, Want: again, State: state{Version: "old", TTL: time.Hour, Unresolved: true},
		},
		"an undeleted tenant has the copy that it had": {
			Given: func(w *tt.World) {
				outdated(refresh)(w)
				kept := &placement.Kept{Template: &w.Tenant.Status.Template.TemplateCopy}
				w.Tenant.Status, w.Adjust = v1alpha1.TenantClusterStatus{}, func(cc *controllercontext.Context) {
					cc.Record = &tenantrecord.Record{}
					cc.Record.Kept, cc.Record.Version = kept, "old"
				}
			},
			Want: again, State: old,
		},
		"an unclaimed tenant neither sleeps nor ends": {Given: pooled(""), Want: again, State: state{Version: "new"}},
		"a claimed one sleeps":                        {Given: pooled(""), Then: pooled("uid"), Want: again, State: state{Version: "new", Sleeps: true}},
	})
}

func TestInherited(t *testing.T) {
	for name, c := range map[string]struct{ template, own, want string }{
		"false wins":                  {`{"deletionProtection": true}`, `{"deletionProtection": false}`, `{}`},
		"objects are merged":          {`{"endpoint": {"type": "Gateway", "port": 1}}`, `{"endpoint": {"port": 2}}`, `{"endpoint":{"type":"Gateway"}}`},
		"lists are not":               {`{"endpoint": {"extraSANs": ["a"]}}`, `{"endpoint": {"extraSANs": []}}`, `{}`},
		"an empty object turns off":   {`{"sleep": {"after": "1m"}}`, `{"sleep": {}}`, `{}`},
		"but not one of the server's": {`{"endpoint": {"port": 1}}`, `{"endpoint": {}}`, `{"endpoint":{"port":1}}`},
		"no credentials go to another bucket": {
			`{"backup": {"keep": 1, "destination": {"s3": {"bucket": "a", "endpoint": "b"}}}}`, `{"backup": {"destination": {"s3": {"bucket": "c"}}}}`,
			`{"backup":{"keep":1}}`,
		},
		"one audit policy": {`{"audit": {"policy": "a", "toFile": true}}`, `{"audit": {"policyConfigMapName": "b"}}`, `{"audit":{"toFile":true}}`},
	} {
		var own map[string]any
		testenv.Must(t, json.Unmarshal([]byte(c.own), &own))
		got, err := inherited([]byte(`{"tenant": `+c.template+`}`), own, nil)
		testenv.Equal(t, name, []any{c.want, nil}, []any{string(got), err})
	}
}

func TestOwnLabelsWinAndTheOthersStay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.MapOfN(rapid.StringMatching("[a-d]"), rapid.StringMatching("[a-b]?"), 1, 4)
		theirs, mine := some.Draw(t, "template"), some.Draw(t, "tenant")
		template, tenant := &v1alpha1.TenantTemplate{}, &v1alpha1.TenantCluster{Spec: v1alpha1.TenantClusterSpec{TemplateName: "a"}}
		template.Spec.Tenant.ControlPlane.PodLabels, tenant.Spec.ControlPlane.PodLabels = theirs, mine
		own, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&tenant.Spec)
		testenv.Must(t, err)
		fields, err := inherited(copyOf(template, nil).Spec.Raw, own, nil)
		testenv.Must(t, err)
		tenant.Status.Template = &v1alpha1.TemplateStatus{Inherited: &runtime.RawExtension{Raw: fields}}
		testenv.Equal(t, "labels", map[string]string(labels.Merge(theirs, mine)), tenantstate.Asked(tenant).ControlPlane.PodLabels)
	})
}
