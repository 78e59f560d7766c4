package members

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/testenv"
)

func TestSpreadGivesWayToAMemberThatFitsNowhere(t *testing.T) {
	placed := func(index, node string) *corev1.Pod {
		made := pod(index)
		made.Spec.NodeName = node
		return made
	}
	refused := func(age time.Duration) *corev1.Pod {
		made := pod("2", corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse})
		made.CreationTimestamp = metav1.NewTime(dt.Now.Add(-age))
		return made
	}
	type result struct {
		Strict bool
		Shared string
	}
	cluster, r := setUp(t, placed("0", "a"), placed("1", "b"))
	for _, step := range []struct {
		third *corev1.Pod
		want  result
	}{
		{nil, result{Strict: true}},
		{refused(placementTimeout), result{Strict: true}},
		{refused(placementTimeout + time.Second), result{}},
		{nil, result{}},
		{refused(0), result{}},
		{placed("2", "a"), result{true, "a"}},
	} {
		testenv.Must(t, client.IgnoreNotFound(cluster.Objects.Client.Delete(t.Context(), pod("2"))))
		if step.third != nil {
			testenv.Must(t, cluster.Objects.Client.Create(t.Context(), step.third))
		}
		cc := dt.Pass(3)
		cluster.Run(t, r.EnsureCreated, cc)
		strict := slices.ContainsFunc(liveSet(t, cluster).Spec.Template.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return c.WhenUnsatisfiable == corev1.DoNotSchedule
		})
		testenv.Equal(t, "result", step.want, result{strict, cc.Members.SharedNode})
	}
}
