package podspec

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Spread has a pod prefer a node and a zone with few of the selected pods, beside any affinity that it has.
// Topology spread constraints cannot do this: the scheduler ignores all of them on a node that has no zone.
func Spread(pod *corev1.PodSpec, selector map[string]string) {
	pod.Affinity = cmp.Or(pod.Affinity.DeepCopy(), &corev1.Affinity{})
	pod.Affinity.PodAntiAffinity = cmp.Or(pod.Affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	terms := &pod.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	for _, domain := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		*terms = append(*terms, corev1.WeightedPodAffinityTerm{
			Weight: 50, PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: domain, LabelSelector: &metav1.LabelSelector{MatchLabels: selector}},
		})
	}
}

// LeaveLostNode has a pod without a volume replaced 30 seconds after its node is found lost, and not after Kubernetes' five minutes.
// Tolerations that the pod already has come first, and so win.
func LeaveLostNode(pod *corev1.PodSpec) {
	pod.Tolerations = slices.Clone(pod.Tolerations)
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(30)),
		})
	}
}
