package mirror

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/kube/podspec"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Available metav1.ConditionStatus
	// Counts are the replicas: all, ready, available and up to date.
	Counts   []int32
	Versions string
	Moving   []string
}

func calling(deleting bool) func(*ct.World) (state, []*chain.Error) {
	return func(w *ct.World) (s state, errs []*chain.Error) {
		cc := w.PlaneContext()
		cc.Unapplied = chain.Invalid(v1alpha1.ReasonNameTaken, "simulated")
		errs = ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Reader: w.Objects.Client})))
		status := cc.Object.Status
		if s.Available = cc.Condition(v1alpha1.ConditionAvailable).Status; status.Replicas != nil {
			s.Counts, s.Versions = []int32{*status.Replicas, *status.ReadyReplicas, *status.AvailableReplicas, *status.UpToDateReplicas}, fmt.Sprint(status.Versions)
		}
		s.Moving = slices.DeleteFunc([]string{"RollingOut", "ScalingUp", "ScalingDown"}, func(c string) bool {
			return cc.Condition(c).Status != metav1.ConditionTrue
		})
		return s, errs
	}
}

// pods takes "version template readiness" for each, oldest first.
func pods(serving string, all ...string) func(*ct.World) {
	return func(w *ct.World) {
		w.Tenant.Status.Version, w.Tenant.Status.Selector = serving, clusterv1.ClusterNameLabel+"=blue"
		for i, text := range all {
			words, pod := strings.Fields(text), &corev1.Pod{ObjectMeta: ct.Named(fmt.Sprint("pod-", i), "", "")}
			pod.Annotations = map[string]string{podspec.VersionAnnotation: words[0], podspec.TemplateAnnotation: words[1]}
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionStatus(words[2])}}
			w.Others = append(w.Others, pod)
		}
	}
}

func TestEnsureCreated(t *testing.T) {
	steady, surging := pods(ft.Version, "v1.34.3 a True"), []string{"RollingOut", "ScalingDown"}
	ct.Run(t, calling(false), ct.Cases[state]{
		"at rest": {Given: steady, State: state{"True", []int32{1, 1, 1, 1}, "[{v1.34.3 1}]", nil}},
		"an upgrade lists the oldest first": {
			Given: pods(ft.Older, "v1.33.4 a True", "v1.34.3 b False"), State: state{"True", []int32{2, 1, 1, 1}, "[{v1.33.4 1} {v1.34.3 1}]", surging},
		},
		"a version that has not served is not reached": {
			Given: pods(ft.Older, "v1.34.3 b False"), State: state{"True", []int32{1, 0, 0, 1}, "[{v1.33.4 0} {v1.34.3 1}]", nil},
		},
		"a new template rolls out too": {
			Given: pods(ft.Version, "v1.34.3 a True", "v1.34.3 b True"), State: state{"True", []int32{2, 2, 2, 1}, "[{v1.34.3 2}]", surging},
		},
		"a first start has no version": {
			Given: func(w *ct.World) { pods("", "v1.34.3 a True")(w); w.Tenant.Status.Conditions = nil }, State: state{"False", []int32{1, 1, 0, 1}, "[]", nil},
		},
		"a stall is repeated": {
			Want: []string{"invalid ValidationFailed"}, Says: []string{"TenantCluster blue: bad"}, State: state{"True", []int32{1, 1, 1, 1}, "[{v1.34.3 1}]", nil},
			Given: func(w *ct.World) {
				steady(w)
				meta.SetStatusCondition(&w.Tenant.Status.Conditions, metav1.Condition{Type: "Stalled", Status: "True", Reason: "ValidationFailed", Message: "bad"})
			},
		},
		"without a tenant nothing is known": {
			Given: func(w *ct.World) { w.Tenant, w.Plane.Status.Replicas = nil, new(int32(1)) }, State: state{Available: "Unknown"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[state]{"nothing is mirrored": {State: state{Available: "Unknown"}}})
}
