package provider

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestNoStepStaysTrueWithoutTheOwner(t *testing.T) {
	w := ct.NewWorld(ft.NewWorld(t))
	pass := chain.NewPass(nil, w.Plane, w.Now)
	pass.SetCondition(v1alpha1.ConditionAvailable, metav1.ConditionTrue, v1alpha1.ReasonAvailable, "An earlier pass saw it.")
	pass.SetCondition(v1alpha1.ConditionOwnerFound, metav1.ConditionFalse, v1alpha1.ReasonWaitingForOwner, "The Cluster is gone.")
	Summarize(pass, "", v1alpha1.ConditionOwnerFound, v1alpha1.ConditionAvailable)
	testenv.Equal(t, "Available and Ready", []metav1.ConditionStatus{metav1.ConditionUnknown, metav1.ConditionFalse},
		[]metav1.ConditionStatus{pass.Condition(v1alpha1.ConditionAvailable).Status, pass.Condition(v1alpha1.ConditionReady).Status})
}
