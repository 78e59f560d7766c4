// Package memberpod reads the status of a member's pod, which has an init container.
package memberpod

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/service/internal/podhealth"
)

// Health is like podhealth.Of, and also finds the fault of an init container.
func Health(pod *corev1.Pod) podhealth.Health {
	whole := *pod
	whole.Status.ContainerStatuses = containers(pod)
	return podhealth.Of(&whole)
}

// Pulling reports whether the pod fails for want of an image.
func Pulling(pod *corev1.Pod) bool {
	return slices.ContainsFunc(containers(pod), func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && strings.Contains(c.State.Waiting.Reason, "Image")
	})
}

// Since returns when the pod became ready, or not ready.
func Since(pod *corev1.Pod) time.Time {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.LastTransitionTime.After(pod.CreationTimestamp.Time) {
			return condition.LastTransitionTime.Time
		}
	}
	return pod.CreationTimestamp.Time
}

// containers leaves out init containers that run or have done their work.
func containers(pod *corev1.Pod) []corev1.ContainerStatus {
	held := slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.State.Running != nil || c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
	})
	return append(held, pod.Status.ContainerStatuses...)
}
