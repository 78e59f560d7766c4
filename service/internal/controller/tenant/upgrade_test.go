package tenant

import (
	"cmp"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

// startAt returns a Ready tenant with a Node for each kubelet.
func startAt(t *testing.T, version string, kubelets ...string) *simulation {
	s := newSimulation(t)
	s.Put(s.Keyring())
	s.Tenant.Spec.Version = version
	s.converge()
	s.Tenants.Run(kubelets...)
	s.converge()
	return s
}

func (s *simulation) ask(version string) {
	s.Tenant.Spec.Version = version
	s.Tenant.Generation++
	s.Put(s.Tenant)
}

func (s *simulation) reason(conditionType string) string {
	return cmp.Or(meta.FindStatusCondition(s.Tenant.Status.Conditions, conditionType), &metav1.Condition{}).Reason
}

// progress is the phase, the step, and the reasons of Reconciling and Stalled.
func (s *simulation) progress() string {
	status := s.Tenant.Status
	return fmt.Sprintf("%s %s %s %s", status.Phase, status.StepVersion, s.reason(v1alpha1.ConditionReconciling), s.reason(v1alpha1.ConditionStalled))
}

func (s *simulation) versions() (versions []string) {
	for _, entry := range s.Tenant.Status.VersionHistory {
		versions = append(versions, entry.Version)
	}
	return versions
}

func TestUpgradesWithoutWorkersAreAllRecorded(t *testing.T) {
	s := startAt(t, "v1.32.3")
	for _, version := range []string{"v1.34.3", "v1.34.4", "v1.34.3"} {
		s.ask(version)
		s.converge()
		testenv.Equal(t, "progress", "Ready "+version+" Reconciled NotStalled", s.progress())
	}
	testenv.Equal(t, "versions", []string{"v1.34.3", "v1.34.4", "v1.34.3", "v1.33.5", "v1.32.3"}, s.versions())
	testenv.Equal(t, "steps", 2+3*2, len(s.Tenant.Status.History))
	testenv.Equal(t, "pods started", 5, len(s.pods))
}

func TestUpgradeWaitsForKubeletsForAnyTime(t *testing.T) {
	s := startAt(t, "v1.32.3", "v1.30.0")
	s.ask("v1.34.3")
	for _, stage := range []struct{ kubelet, want string }{
		{"v1.30.0", "Updating v1.33.5 KubeletSkew NotStalled"},
		{"v1.31.0", "Updating v1.34.3 WaitingForNodes NotStalled"},
		{"v1.34.3", "Ready v1.34.3 Reconciled NotStalled"},
	} {
		s.Tenants.Run(stage.kubelet)
		s.converge()
		s.Now = s.Now.AddDate(0, 0, 7)
		testenv.Equal(t, "writes a week later", nil, s.converge())
		testenv.Equal(t, "progress", stage.want, s.progress())
	}
	testenv.Equal(t, "versions", []string{"v1.34.3", "v1.32.3"}, s.versions())
}

func TestMissingImageIsTakenBack(t *testing.T) {
	s := startAt(t, tt.Version)
	s.ask("v1.35" + unpublished)
	s.converge()
	testenv.Equal(t, "progress", "Updating v1.35.99 Updating NotStalled", s.progress())

	s.ask(tt.Version)
	s.converge()
	testenv.Equal(t, "progress", "Ready v1.34.3 Reconciled NotStalled", s.progress())
	testenv.Equal(t, "versions", []string{tt.Version}, s.versions())
	testenv.Equal(t, "pods started", 1, len(s.pods))
}
