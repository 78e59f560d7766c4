package tenantcluster

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Writes []string
	// Tenant is its version, pod range and extra names, if it exists and is the control plane's.
	Tenant string
}

func calling(deleting bool) func(*ct.World) (state, []*chain.Error) {
	return func(w *ct.World) (s state, errs []*chain.Error) {
		method := ct.Method[*controllercontext.Context](deleting)(New(Config{Objects: w.Objects, Records: w.Records()}))
		cc := w.PlaneContext()
		errs, s.Writes = ft.Call(w.World, cc, method), w.Writes()
		if t := (&v1alpha1.TenantCluster{ObjectMeta: ct.Named("blue", "", "")}); w.Find(t) && cc.Owner().Controls(t) {
			s.Tenant = fmt.Sprint(t.Spec.Version, t.Spec.Network.PodCIDRs, t.Spec.Endpoint.ExtraSANs)
		}
		// A second call must add no write.
		ft.Call(w.World, w.PlaneContext(), method)
		s.Writes = append(s.Writes, w.Writes()...)
		return s, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	const plain = ft.Version + "[10.244.0.0/16] []"
	created, patched := []string{"create TenantCluster"}, []string{"patch TenantCluster"}
	served := func(w *ct.World) { w.Tenant, w.Plane.Status.Initialization.ControlPlaneInitialized = nil, true }
	ct.Run(t, calling(false), ct.Cases[state]{
		"the network is the Cluster's": {
			Given: func(w *ct.World) {
				w.Tenant, w.Cluster.Spec.ClusterNetwork.Pods.CIDRBlocks = nil, []string{"10.1.0.0/16"}
			},
			State: state{created, ft.Version + "[10.1.0.0/16] []"},
		},
		"no infrastructure is needed": {Given: func(w *ct.World) { w.Tenant, w.Infrastructure = nil, nil }, State: state{created, plain}},
		"but a Cluster is":            {Given: func(w *ct.World) { w.Tenant, w.Cluster = nil, nil }, Want: []string{"waiting WaitingForOwner"}},
		"an edit is undone":           {Given: func(w *ct.World) { w.Tenant.Spec.Version = ft.Older }, State: state{patched, plain}},
		"another endpoint gets into the certificate": {
			Given: func(w *ct.World) {
				w.Cluster.Spec.ControlPlaneEndpoint.Host, w.Plane.Spec.ControlPlaneEndpoint.Host = "front", "fd00::1"
			},
			State: state{patched, ft.Version + "[10.244.0.0/16] [front]"},
		},
		"a stranger's tenant is left alone": {
			Given: func(w *ct.World) { w.Tenant.OwnerReferences = nil }, Want: []string{"invalid NameTaken"}, Says: []string{"cluster-name=blue"},
		},
		"unless it is handed over": {
			Given: func(w *ct.World) { w.Tenant.OwnerReferences, w.Tenant.Labels = nil, w.Plane.Labels },
			State: state{append([]string{"patch BerthControlPlane"}, patched...), plain},
		},
		"at no older version than it has": {Want: []string{"invalid ValidationFailed"}, Says: []string{"is at v1.35.0"}, Given: func(w *ct.World) {
			w.Tenant.OwnerReferences, w.Tenant.Labels, w.Tenant.Annotations = nil, w.Plane.Labels, map[string]string{v1alpha1.MinimumVersionAnnotation: "v1.35.0"}
		}},
		"retained data is taken up again":   {Given: served, State: state{created, plain}},
		"lost data is not replaced by none": {Given: func(w *ct.World) { served(w); w.Record = nil }, Want: []string{"invalid DataLost"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[state]{
		"the tenant goes first": {State: state{Writes: []string{"delete TenantCluster"}}, Want: []string{"waiting Terminating"}},
		"a pause of it is named": {State: state{Writes: []string{"delete TenantCluster"}}, Want: []string{"invalid Paused"}, Says: []string{"berth resume blue"},
			Given: func(w *ct.World) { w.Tenant.Annotations = map[string]string{v1alpha1.PausedAnnotation: "true"} }},
		"then nothing holds it":     {Given: func(w *ct.World) { w.Tenant = nil }},
		"a stranger's tenant stays": {Given: func(w *ct.World) { w.Tenant.OwnerReferences = nil }},
	})
}

// A field that a TenantCluster gains must reach it from a BerthControlPlane too.
func TestEverySettingReachesTheTenant(t *testing.T) {
	w := ct.NewWorld(ft.NewWorld(t))
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(func(b *bool, _ randfill.Continue) { *b = true },
		func(s *string, _ randfill.Continue) { *s = "set" },
		func(*runtime.RawExtension, randfill.Continue) {}).Fill(&w.Plane.Spec)
	spec := desired(w.PlaneContext(), w.Plane.Spec, w.Cluster, w.Tenant).Spec
	var unset []string
	for _, part := range []any{spec, spec.ControlPlane} {
		for field, value := range reflect.ValueOf(part).Fields() {
			if value.IsZero() {
				unset = append(unset, field.Name)
			}
		}
	}
	testenv.Equal(t, "fields that a control plane lacks", []string{"TemplateName", "TTL", "MaintenanceWindow", "Sleep", "DeletionProtection"}, unset)
}

func TestRetainOutlastsAHandover(t *testing.T) {
	w := ct.NewWorld(ft.NewWorld(t))
	w.Tenant.Spec.DeletionPolicy = v1alpha1.DeletionPolicyRetain
	testenv.Equal(t, "the policy", v1alpha1.DeletionPolicyRetain, desired(w.PlaneContext(), w.Plane.Spec, w.Cluster, w.Tenant).Spec.DeletionPolicy)
}

// Whatever a tenant has, a control plane that says only its version changes none of it but its sleep, and makes the fields of its template its own.
func TestAHandoverKeepsEverySetting(t *testing.T) {
	w := ct.NewWorld(ft.NewWorld(t))
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(func(b *bool, _ randfill.Continue) { *b = true },
		func(s *string, _ randfill.Continue) { *s = "set" },
		func(r *runtime.RawExtension, _ randfill.Continue) { r.Raw = []byte(`{"a":"b"}`) },
		func(q *resource.Quantity, _ randfill.Continue) { *q = resource.MustParse("1Gi") }).Fill(&w.Tenant.Spec)
	w.Tenant.Spec.Version, w.Tenant.OwnerReferences, w.Tenant.Labels = ft.Version, nil, w.Plane.Labels
	w.Plane.Spec.Replicas, w.Plane.Spec.Endpoint.Type = new(int32(1)), v1alpha1.EndpointNodePort
	w.Tenant.Spec.DeletionPolicy, w.Tenant.Spec.Endpoint.Type = v1alpha1.DeletionPolicyRetain, v1alpha1.EndpointLoadBalancer
	want := w.Tenant.Spec.DeepCopy()
	want.Sleep, want.TemplateName = v1alpha1.Sleep{}, ""
	w.Start()
	for range 2 {
		w.Find(w.Plane)
		cc := w.PlaneContext()
		testenv.Equal(t, "errors", nil, ft.Call(w.World, cc, ct.Method[*controllercontext.Context](false)(New(Config{Objects: w.Objects, Records: w.Records()}))))
		w.Find(w.Tenant)
		testenv.Equal(t, "taken over", true, cc.Owner().Controls(w.Tenant))
		testenv.Equal(t, "the spec", *want, w.Tenant.Spec)
	}
}

func TestWhatAControlPlaneSaysWinsAHandover(t *testing.T) {
	var tenant v1alpha1.TenantClusterSpec
	var given, want controlplanev1.BerthControlPlaneSpec
	if err := errors.Join(
		yaml.UnmarshalStrict([]byte(`{version: old, controlPlane: {replicas: 3, nodeSelector: {a: old, b: old}}, endpoint: {host: old, extraSANs: [old]}}`), &tenant),
		yaml.UnmarshalStrict([]byte(`{version: new, replicas: 2, nodeSelector: {a: new}, endpoint: {type: LoadBalancer, extraSANs: [new]}}`), &given),
		yaml.UnmarshalStrict([]byte(`{version: new, replicas: 2, nodeSelector: {a: new, b: old}, endpoint: {type: LoadBalancer, host: old, extraSANs: [new]}}`),
			&want),
	); err != nil {
		t.Fatal(err)
	}
	got, err := inherited(given, tenant)
	testenv.Equal(t, "the spec and the error", []any{want, nil}, []any{got, err})
}
