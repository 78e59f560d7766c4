package summary

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

// outline is the phase, then Ready and Reconciling.
func outline(tenant *v1alpha1.TenantCluster) string {
	text := string(tenant.Status.Phase)
	for _, conditionType := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling} {
		c := meta.FindStatusCondition(tenant.Status.Conditions, conditionType)
		text += ", " + string(c.Status) + " " + c.Reason
	}
	return text
}

func holding(tenant *v1alpha1.TenantCluster) (types []string) {
	for _, c := range tenant.Status.Conditions {
		if c.Status == metav1.ConditionTrue {
			types = append(types, c.Type)
		}
	}
	return types
}

const settled = "Ready, True Provisioned, False Reconciled"

func TestReadyWaitsForControllers(t *testing.T) {
	stoppedAs := func(phase v1alpha1.TenantPhase) func(*tt.World) {
		return func(w *tt.World) { w.Tenant.Status.Phase = phase; w.Set(v1alpha1.ConditionReady, "False", "Stopped") }
	}
	for name, c := range map[string]struct {
		given        func(*tt.World)
		reason, want string
	}{
		"after a restore": {stoppedAs(v1alpha1.TenantRestoring), v1alpha1.ReasonElectingLeader, "Restoring, False Waking, True Waking"},
		"after a wake":    {stoppedAs(v1alpha1.TenantHibernated), v1alpha1.ReasonElectingLeader, "Hibernated, False Waking, True Waking"},
		"after an outage": {stoppedAs(v1alpha1.TenantDegraded), v1alpha1.ReasonElectingLeader, "Degraded, False ElectingLeader, True RollingOut"},
		"in a change":     {func(*tt.World) {}, v1alpha1.ReasonElectingLeader, "Ready, True Provisioned, True RollingOut"},
		"in an upgrade": {
			func(w *tt.World) { upgrading(w); summarize(w); podsUpgraded(w) }, v1alpha1.ReasonElectingLeader, "Updating, True Provisioned, True Updating",
		},
		"with no new leader": {func(*tt.World) {}, v1alpha1.ReasonControllersInactive, "Degraded, False ControllersInactive, False Reconciled"},
	} {
		w := tt.NewWorld(t)
		w.Running()
		rolledOut(w)
		c.given(w)
		w.Set(v1alpha1.ConditionControllersActive, "False", c.reason)
		testenv.Equal(t, name, c.want, outline(summarize(w)))
		testenv.Equal(t, name+", a pass later", c.want, outline(summarize(w)))
		w.Hold(v1alpha1.ConditionControllersActive)
		testenv.Equal(t, name+", once they act", settled, outline(summarize(w)))
	}
}

func TestPausedTenantClaimsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		found func(*tt.World)
		want  string
	}{
		"it serves":          {func(w *tt.World) { w.Hold(tt.Steps...) }, settled},
		"it broke meanwhile": {func(w *tt.World) { w.Set(v1alpha1.ConditionDataStoreReady, "False", "Down") }, "Degraded, False Down, False Reconciled"},
	} {
		w := tt.NewWorld(t)
		w.Joined()
		rolledOut(w)
		summarize(w)
		w.Hold(v1alpha1.ConditionPaused)
		Paused(w.Tenant)
		testenv.Equal(t, "paused", "Paused, Unknown Paused, False Reconciled", outline(w.Tenant))
		testenv.Equal(t, "what is True", []string{v1alpha1.ConditionPaused}, holding(w.Tenant))

		testenv.Equal(t, "resumed", "Paused, Unknown Resuming, True Resuming", outline(summarize(w)))
		c.found(w)
		testenv.Equal(t, name, c.want, outline(summarize(w)))
	}
}

func TestTenantThatIsResumedAndWokenAtOnceIsNotDegraded(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	w.Tenant.Spec.Hibernated, w.Workload.Pods = true, nil
	summarize(w)
	w.Hold(v1alpha1.ConditionPaused)
	Paused(w.Tenant)

	w.Tenant.Spec.Hibernated = false
	testenv.Equal(t, "before any step has looked", "Hibernated, False Waking, True Waking", outline(summarize(w)))
}

func TestTenantWithoutAValidSpecClaimsNothing(t *testing.T) {
	w := tt.NewWorld(t)
	w.Joined()
	w.Adjust = func(cc *controllercontext.Context) { cc.Spec = nil; cc.Report(invalidSpec) }
	testenv.Equal(t, "status", "Degraded, Unknown ValidationFailed, False ValidationFailed", outline(summarize(w)))
	testenv.Equal(t, "what is True", []string{v1alpha1.ConditionStalled}, holding(w.Tenant))
}

func TestTenantThatCannotWriteIsNotReady(t *testing.T) {
	for conditionType, reason := range map[string]string{
		v1alpha1.ConditionDataStoreReady: v1alpha1.ReasonDataStoreUnavailable,
	} {
		w := tt.NewWorld(t)
		w.Running()
		rolledOut(w)
		w.Set(conditionType, "False", reason)
		testenv.Equal(t, conditionType, "Degraded, False "+reason+", False Reconciled", outline(summarize(w)))
	}
}

func TestManifestThatWaitsForAWebhook(t *testing.T) {
	for reason, want := range map[string]string{v1alpha1.ReasonNoNodes: settled,
		v1alpha1.ReasonWebhookUnavailable: "Degraded, True Provisioned, False Reconciled"} {
		w := tt.NewWorld(t)
		w.Running()
		rolledOut(w)
		w.Set(v1alpha1.ConditionAddonsReady, "False", reason)
		testenv.Equal(t, reason, want, outline(summarize(w)))
	}
}
