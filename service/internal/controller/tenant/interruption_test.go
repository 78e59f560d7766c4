package tenant

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestNewMinorSupersedesAPatchThatCannotStart(t *testing.T) {
	s := startAt(t, tt.Version)
	for _, version := range []string{"v1.34" + unpublished, "v1.35.0"} {
		s.ask(version)
		s.converge()
	}
	testenv.Equal(t, "progress", "Ready v1.35.0 Reconciled NotStalled", s.progress())
}

func TestMinorTakenBackAsItStartsIsNotDowngraded(t *testing.T) {
	s := startAt(t, tt.Version)
	s.ask("v1.35.0")
	for range 2 {
		_, err := s.pass()
		s.Must(err)
	}
	testenv.Equal(t, "pods started before the operator looks again", 2, len(s.pods))
	s.ask(tt.Version)
	s.converge()
	testenv.Equal(t, "progress", "Degraded v1.35.0 ValidationFailed ValidationFailed", s.progress())
	testenv.Equal(t, "pods started", 2, len(s.pods))
}

func TestPodFailureAfterALongWaitIsNotOverdue(t *testing.T) {
	s := startAt(t, tt.Version, tt.Version)
	s.ask("v1.35.0")
	s.converge()
	s.Now, s.crashing = s.Now.AddDate(0, 0, 7), true
	s.converge()
	testenv.Equal(t, "progress", "Degraded v1.35.0 Updating NotStalled", s.progress())
}

func TestRestartKeepsTheStallOfABadManifest(t *testing.T) {
	s := newSimulation(t)
	s.Put(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "cni"}, Data: map[string]string{"cni.yaml": "{"}})
	s.Tenant.Spec.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: "cni"}}
	s.converge()
	testenv.Equal(t, "progress", "Degraded v1.34.3 ManifestFailed ManifestFailed", s.progress())

	s.restart()
	s.Probes.Pending = true
	testenv.Equal(t, "writes while the first probe is under way", nil, s.converge())
}

func TestRestartTakesBackNoStepOfAFirstStart(t *testing.T) {
	for _, advertised := range []string{"", "simulated failure"} {
		s := newSimulation(t)
		s.Tenants.Pending, s.Probes.Result.Advertised = true, advertised
		s.converge()
		testenv.Equal(t, "standing", "Provisioning Provisioning NotStalled", s.standing())

		s.restart()
		s.Probes.Pending = true
		testenv.Equal(t, "writes while the first probe is under way", nil, s.converge())
	}
}

func TestFirstStartNeedsAnAnswerToTheLatestProbe(t *testing.T) {
	s := newSimulation(t)
	s.Tenants.Failure = "simulated failure"
	s.converge()
	s.Tenants.Failure, s.Probes.Pending = "", true
	s.converge()
	testenv.Equal(t, "without the answer", "Provisioning Provisioning NotStalled", s.standing())
	s.Probes.Pending = false
	s.converge()
	testenv.Equal(t, "with it", "Ready Provisioned NotStalled", s.standing())
}

func TestStepAfterALongWaitHasItsOwnDeadline(t *testing.T) {
	s := startAt(t, tt.Version, "v1.31.0")
	s.ask("v1.35" + unpublished)
	s.converge()
	s.Now = s.Now.AddDate(0, 0, 7)
	s.Tenants.Run()
	s.converge()
	testenv.Equal(t, "progress at first", "Updating v1.35.99 Updating NotStalled", s.progress())

	s.Now = s.Now.Add(lifecycle.UpdateDeadline)
	s.converge()
	testenv.Equal(t, "progress at the deadline", "Updating v1.35.99 Overdue Overdue", s.progress())
}
