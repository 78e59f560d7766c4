package rolloutplan

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"

	"berth.dev/berth/internal/rolloutplan/rolloutplantest"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func ofTemplate(name, revision string) v1alpha1.TenantCluster {
	t := rolloutplantest.Tenant(name)
	t.Spec.TemplateName, t.Status.Template = "ci", &v1alpha1.TemplateStatus{TemplateCopy: v1alpha1.TemplateCopy{Name: "ci", Revision: revision}}
	return *t
}

func TestTemplates(t *testing.T) {
	pooled := ofTemplate("p", "1")
	pooled.Labels[v1alpha1.TenantPoolLabel] = "ci"
	tenants := []v1alpha1.TenantCluster{ofTemplate("a", "2"), ofTemplate("b", "1"), *rolloutplantest.Tenant("c"), pooled}
	begun := func(r *v1alpha1.FleetRollout) {
		r.Status.Target, r.Status.Templates = TargetOf(r), map[string]string{"ci": "2"}
	}
	for name, c := range map[string]struct {
		present string
		edit    func(*v1alpha1.FleetRollout)
		want    string
	}{
		"only its outdated tenants":   {"2", func(*v1alpha1.FleetRollout) {}, "a Done AlreadyThere, b Updating"},
		"no such template":            {"", func(*v1alpha1.FleetRollout) {}, "spec.templateName: there is no TenantTemplate ci; correct the name, or create it"},
		"a later edit is not carried": {"3", begun, "a Done AlreadyThere, b Pending TemplateChanged"},
		"until a retry":               {"3", func(r *v1alpha1.FleetRollout) { begun(r); r.Spec.Retry++ }, "a Updating, b Pending"},
		"a later deletion":            {"", begun, "a Done AlreadyThere, b Pending TemplateChanged"},
		"a plain refresh carries none either": {
			"3", func(r *v1alpha1.FleetRollout) { r.Spec = v1alpha1.FleetRolloutSpec{RefreshComponents: true}; begun(r) },
			"a Pending TemplateChanged, b Pending TemplateChanged, c Updating",
		},
	} {
		rollout := rolloutplantest.Rollout("r")
		rollout.Spec = v1alpha1.FleetRolloutSpec{TemplateName: "ci"}
		c.edit(rollout)
		plan, err := Next(rollout, Fleet{Now: rolloutplantest.Now, Tenants: tenants, Revisions: map[string]string{"ci": c.present}})
		got := rolloutplantest.States(plan.Tenants)
		if err != nil {
			got = err.Error()
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestATemplateIsTakenBackUnlessTheTenantIsDone(t *testing.T) {
	for state, want := range map[v1alpha1.RolloutState][]bool{
		v1alpha1.StateDone: {false, false}, v1alpha1.StateSoaking: {true, false}, v1alpha1.StateFailed: {true, true}, "": {true, true},
	} {
		tenant := ofTemplate("a", "2")
		tenant.Annotations[v1alpha1.RolloutAnnotation], tenant.Status.Template.Previous = "r", &v1alpha1.TemplateCopy{}
		// The second pass finds that the tenant has yet to go back.
		for range 2 {
			tenant.Annotations, _ = Marks(rolloutplantest.Rollout("r"), state, &tenant, rolloutplantest.Now)
		}
		got := []bool{tenant.Annotations[v1alpha1.RolloutAnnotation] != "", tenant.Annotations[v1alpha1.TakenBackAnnotation] != ""}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: held and taken back (-want +got):\n%s", state, diff)
		}
	}
}

func TestATenantThatGetsNoWorkersHoldsNoRollout(t *testing.T) {
	for age, want := range map[time.Duration]string{time.Minute: "a Pending Busy", time.Hour: "a Skipped Unhealthy"} {
		tenant := rolloutplantest.Tenant("a")
		rolloutplantest.Set(tenant, v1alpha1.ConditionReconciling, true, rolloutplantest.Now.Add(-age))
		work := meta.FindStatusCondition(tenant.Status.Conditions, v1alpha1.ConditionReconciling)
		work.Reason, work.Message, tenant.Status.AwaitsPools = v1alpha1.ReasonWaitingForPools, "No policy allows it.", true
		plan, err := Next(rolloutplantest.Rollout("r"), Fleet{Now: rolloutplantest.Now, Tenants: []v1alpha1.TenantCluster{*tenant}})
		if got := rolloutplantest.States(plan.Tenants); err != nil || got != want || !strings.HasSuffix(plan.Tenants[0].Message, work.Message) {
			t.Errorf("after %s: %v, %+v", age, err, plan.Tenants)
		}
	}
}
