package isolation

import (
	"context"
	"errors"
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/balancer"
	"berth.dev/berth/service/internal/workers/poolkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New(Config{Objects: w.Objects, BlockedRanges: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/1")}})
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	claimed := func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoining) }
	ft.Run(t, pooltest.Writing(created), ft.Cases[[]string]{
		"hosts need none":              {Given: func(w *ft.World) { w.Member(v1alpha1.ClaimJoined, "a1") }},
		"it comes with the first node": {Given: claimed, State: []string{"create NetworkPolicy"}},
		"a failure ends the pass": {
			Given: func(w *ft.World) { claimed(w); w.RefuseAll("create", errors.New("simulated")) }, Want: []string{"transient ReconcileError"},
		},
	})
}

func TestThePolicy(t *testing.T) {
	w := ft.NewWorld(t)
	pooltest.Claimed(w, v1alpha1.ClaimJoined)
	w.Others = append(w.Others, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: ft.Namespace, Name: "lb", Labels: map[string]string{v1alpha1.LoadBalancerOfLabel: pooltest.TenantID},
			Annotations: map[string]string{balancer.ClusterIPAnnotation: "10.96.0.7"},
		},
		Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Protocol: "UDP", Port: 53, TargetPort: intstr.FromInt32(30053)}}},
	})
	w.Start()
	cc := pooltest.Observed(w)
	cc.Policies = policyrules.Set{{Spec: v1alpha1.TenantPolicySpec{AllowedWorkerRanges: []string{" 10.1.2.3/24"}}}}
	w.Must(created(w)(t.Context(), cc))
	policy := &networkingv1.NetworkPolicy{ObjectMeta: poolkey.Named(w.Pool, "")}
	w.Find(policy)
	testenv.Golden(t, "policy.yaml", policy.Spec)
}
