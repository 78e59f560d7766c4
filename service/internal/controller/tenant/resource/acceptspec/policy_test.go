package acceptspec

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestPolicyAndMinimumVersion(t *testing.T) {
	type state struct{ Version, Class string }
	observe := func(_ *tt.World, pass tt.Pass) (s state) {
		if pass.Spec != nil {
			s.Version, s.Class = pass.Spec.Version, pass.Spec.ControlPlane.PriorityClassName
		}
		return s
	}
	under := func(spec v1alpha1.TenantPolicySpec, more ...func(*tt.World)) func(*tt.World) {
		return func(w *tt.World) {
			w.Put(&v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: spec})
			for _, edit := range more {
				edit(w)
			}
		}
	}
	running := func(w *tt.World) {
		w.Running()
		record, err := w.Records.Get(t.Context(), w.Context().Name())
		w.Must(err)
		record.Version, w.Tenant.Status.DNSServiceIP = tt.Version, "10.96.0.10"
		w.Must(w.Records.Save(t.Context(), record))
	}
	minimum := func(spec, version string) func(*tt.World) {
		return func(w *tt.World) {
			running(w)
			w.Tenant.Spec.Version, w.Tenant.Annotations = spec, map[string]string{v1alpha1.MinimumVersionAnnotation: version}
		}
	}
	neighbour := func(w *tt.World) {
		other := tt.Tenant(w.Tenant.Namespace, "another")
		other.UID, other.Status.AcceptedSpec = "another", &runtime.RawExtension{Raw: []byte("{}")}
		w.Put(other)
	}
	old, capped := v1alpha1.TenantPolicySpec{AllowedVersions: "<1.34"}, v1alpha1.TenantPolicySpec{MaxTenants: new(int32(1))}
	classed := v1alpha1.TenantPolicySpec{Defaults: v1alpha1.PolicyDefaults{PriorityClassName: "high"}}
	broken, kept, invalid := tt.Conditions{"WithinPolicy": "False PolicyViolated"}, tt.Conditions{"WithinPolicy": "True Available"}, []string{
		"invalid ValidationFailed",
	}
	storedWithin, unchanged := tt.Result{Writes: tt.Stored.Writes, Stopped: true, Conditions: kept}, state{Version: tt.Version}

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"a new tenant breaks a rule": {
			Reason: "Nothing is made for it.", Given: under(old), Want: tt.Result{Errors: invalid, Stopped: true, Conditions: broken}, Says: []string{"allowedVersions"},
		},
		"a running one does": {Reason: "It runs on, and reports it.", Given: under(old, running), Want: tt.Result{Conditions: broken}, State: unchanged},
		"an edit does": {
			Reason: "That would get round the policy.", Given: under(old, running, func(w *tt.World) { w.Tenant.Spec.Version = "v1.34.4" }),
			Want: tt.Result{Errors: invalid, Conditions: broken}, State: unchanged, Says: []string{"last valid spec"},
		},
		"a minimum version does": {
			Reason: "Whoever edits the tenant can set that too.", Given: under(old, minimum(tt.Version, "v1.34.4")),
			Want: tt.Result{Errors: invalid, Conditions: broken}, State: unchanged,
		},
		"the namespace is full": {
			Reason: "It waits for a place.", Given: under(capped, neighbour), Want: tt.Result{Errors: invalid, Stopped: true, Conditions: broken},
			Says: []string{"maxTenants: 1"},
		},
		"the cap was lowered": {
			Reason: "The youngest runs on, and reports it.", Given: under(capped, neighbour, running), Want: tt.Result{Conditions: broken}, State: unchanged,
		},
		"a new tenant takes the defaults": {Reason: "They are pinned first.", Given: under(classed), Want: storedWithin, State: state{tt.Version, "high"}},
		"a running one does not": {
			Reason: "One edit must not restart a fleet.", Given: under(classed, running), Want: tt.Result{Conditions: kept}, State: unchanged,
		},
		"a rollout raises the version": {
			Reason: "The spec stays as Git has it.", Given: minimum("v1.33.4", "v1.34.4"), Want: tt.Stored, State: state{Version: "v1.34.4"},
		},
		"the spec is newer":          {Reason: "The newer of the two counts.", Given: minimum(tt.Version, "v1.33.4"), State: unchanged},
		"a minor is taken back late": {Reason: "It has run, so it stays, and is no fault.", Given: minimum("v1.33.4", "v1.33.4"), State: unchanged},
	})
}

func TestOneOfManyGetsTheLastPlace(t *testing.T) {
	w := tt.NewWorld(t)
	r, set := newResource(w), policyrules.Set{{Spec: v1alpha1.TenantPolicySpec{MaxTenants: new(int32(1))}}}
	var passes []*controllercontext.Context
	for i := range 8 {
		tenant := tt.Tenant("team", fmt.Sprint("t", i))
		tenant.UID = types.UID(tenant.Name)
		w.Put(tenant)
		passes = append(passes, &controllercontext.Context{Pass: chain.NewPass(w.Objects.Client, tenant, w.Now), Policies: set})
	}
	var admitted atomic.Int32
	var group sync.WaitGroup
	for _, cc := range passes {
		group.Go(func() {
			if r.admit(t.Context(), cc, &cc.Object.Spec, nil) == nil {
				admitted.Add(1)
			}
		})
	}
	group.Wait()
	testenv.Equal(t, "admitted before any status is stored", 1, admitted.Load())
}
