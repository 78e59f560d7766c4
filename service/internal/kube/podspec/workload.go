package podspec

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const restartedAnnotation = "kubectl.kubernetes.io/restartedAt"

// Surging returns a Deployment that starts a new pod before it stops an old
// one, so that a change which cannot start leaves the old ones serving.
func Surging(meta metav1.ObjectMeta, selector map[string]string, replicas int32, template corev1.PodTemplateSpec) *appsv1.Deployment {
	meta.Labels = selector
	return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Replicas:             &replicas,
		RevisionHistoryLimit: new(int32(1)),
		Selector:             &metav1.LabelSelector{MatchLabels: selector},
		Strategy: appsv1.DeploymentStrategy{
			Type:          appsv1.RollingUpdateDeploymentStrategyType,
			RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.FromInt32(1)), MaxUnavailable: new(intstr.FromInt32(0))},
		},
		Template: template,
	}}
}

// KeepRestart lets "kubectl rollout restart" do its work when a Deployment is applied.
func KeepRestart(next, live *appsv1.Deployment) {
	if live != nil && live.Spec.Template.Annotations[restartedAnnotation] != "" {
		next.Spec.Template.Annotations[restartedAnnotation] = live.Spec.Template.Annotations[restartedAnnotation]
	}
}

// DisruptionBudget lets a drain take one ready pod at a time, and any that is not ready.
func DisruptionBudget(meta metav1.ObjectMeta, selector map[string]string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: meta,
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:                   &metav1.LabelSelector{MatchLabels: selector},
			MaxUnavailable:             new(intstr.FromInt32(1)),
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}
