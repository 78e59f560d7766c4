package addons

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
)

func system(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: name}
}

func app(name string) map[string]string { return map[string]string{"k8s-app": name} }

// template digests the pod's files, so that a change to them replaces it.
func template(name string, pod corev1.PodSpec, files any) corev1.PodTemplateSpec {
	pod.NodeSelector = map[string]string{corev1.LabelOSStable: "linux"}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: app(name), Annotations: map[string]string{key.TemplateAnnotation: naming.Digest(26, files)}},
		Spec:       pod,
	}
}

// onEveryNode runs a pod on the node's own network, so that it needs no CNI.
func onEveryNode(name string, pod corev1.PodSpec, files any) *appsv1.DaemonSet {
	pod.HostNetwork, pod.PriorityClassName = true, "system-node-critical"
	pod.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	set := &appsv1.DaemonSet{ObjectMeta: system(name), Spec: appsv1.DaemonSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: app(name)},
		Template: template(name, pod, files),
	}}
	set.Labels = app(name)
	return set
}

// allAtOnce replaces the pods of all nodes together. Each node keeps its old pod until the new one is available.
func allAtOnce() appsv1.DaemonSetUpdateStrategy {
	return appsv1.DaemonSetUpdateStrategy{
		Type:          appsv1.RollingUpdateDaemonSetStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDaemonSet{MaxSurge: new(intstr.FromString("100%")), MaxUnavailable: new(intstr.FromInt32(0))},
	}
}
