package tenantstate

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestState(t *testing.T) {
	type edit = func(*v1alpha1.TenantCluster)
	type state struct{ Paused, Hibernated, Asleep bool }
	annotated := func(name, value string) edit {
		return func(t *v1alpha1.TenantCluster) { t.Annotations = map[string]string{name: value} }
	}
	reported := func(reason string) edit {
		return func(t *v1alpha1.TenantCluster) {
			t.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionPaused, Status: metav1.ConditionTrue, Reason: reason}}
		}
	}
	hibernation := func(asked bool, accepted string, phase v1alpha1.TenantPhase) edit {
		return func(t *v1alpha1.TenantCluster) {
			t.Spec.Hibernated, t.Status.AcceptedSpec, t.Status.Phase = asked, &runtime.RawExtension{Raw: []byte(accepted)}, phase
		}
	}
	const stopped = `{"hibernated": true}`
	for name, c := range map[string]struct {
		given edit
		want  state
	}{
		"an empty annotation pauses":                 {annotated(v1alpha1.PausedAnnotation, ""), state{Paused: true}},
		"false does not, in any spelling":            {annotated(v1alpha1.PausedAnnotation, " False\n"), state{}},
		"Cluster API's pauses with any value":        {annotated(v1alpha1.ClusterAPIPausedAnnotation, "false"), state{Paused: true}},
		"an owner pauses":                            {reported(v1alpha1.ReasonOwnerPaused), state{Paused: true}},
		"an annotation that is gone does not":        {reported("Paused"), state{}},
		"stopped on request":                         {hibernation(true, stopped, v1alpha1.TenantHibernated), state{Hibernated: true, Asleep: true}},
		"a refused hibernation":                      {hibernation(true, `{}`, v1alpha1.TenantDegraded), state{}},
		"a refused wake":                             {hibernation(false, stopped, v1alpha1.TenantHibernated), state{Hibernated: true}},
		"no readable accepted spec goes by the spec": {hibernation(true, `[`, v1alpha1.TenantPending), state{Hibernated: true}},
	} {
		t.Run(name, func(t *testing.T) {
			tenant := &v1alpha1.TenantCluster{}
			c.given(tenant)
			if diff := cmp.Diff(c.want, state{Paused(tenant), Hibernated(tenant), InHibernation(tenant)}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
