//go:build e2e

package recovery_test

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestWakeThatOvertakesTheStop(t *testing.T) {
	tenant := e2e.Create(t, e2e.Namespace(t, "overtaken-"+rand.String(5)), "blue", onStore("default")).AwaitReady(t)
	old := tenant.Pods(t)[0]
	release := holdPods(t, tenant)
	defer release()

	tenant.Berth(t, "hibernate", "--wait=false")
	tenant.AwaitCondition(t, "Ready=False/Hibernating")
	e2e.Eventually(t, "the stop to begin", func() error {
		return e2e.Same("0", e2e.Kubectl(t, "get", "deployment", "-n", tenant.Namespace, tenant.Name+"-"+tenant.Status.ID, "-o", "jsonpath={.spec.replicas}"))
	})
	tenant.Berth(t, "wake", "--wait=false")
	tenant.AwaitCondition(t, "ControlPlaneAvailable=False/Provisioning", "the old pods to stop")

	release()
	tenant.AwaitSettled(t)
	e2e.Must(t, e2e.Write(t, tenant.Config(t), "after", "served"))
	e2e.AwaitGone(t, &old)
	e2e.Must(t, e2e.Same([]v1alpha1.TenantPhase{"Provisioning", "Ready", "Hibernated", "Ready"}, tenant.Phases()))
	tenant.Delete(t)
}

// holdPods simulates a ReplicaSet controller that lags, by refusing to delete the tenant's pods.
func holdPods(t *testing.T, tenant *e2e.Tenant) (release func()) {
	name := e2e.Named("", tenant.Namespace)
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: name, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{
			ObjectSelector: &metav1.LabelSelector{MatchLabels: tenant.Labels()},
			ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Delete},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}}},
		},
		Validations: []admissionv1.Validation{{Expression: "false", Message: "held by the test"}},
	}}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: name, Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
		PolicyName: policy.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
	}}
	release = func() {
		e2e.Kubectl(t, "delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", policy.Name, "--ignore-not-found")
	}
	e2e.Must(t, e2e.Management.Create(t.Context(), policy))
	e2e.Must(t, e2e.Management.Create(t.Context(), binding))
	pod := tenant.Pods(t)[0]
	e2e.Eventually(t, "the policy to hold", func() error {
		return e2e.Refused(e2e.Management.Delete(t.Context(), pod.DeepCopy(), client.DryRunAll), "held by the test")
	})
	return release
}
