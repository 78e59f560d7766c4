// Package podhealth says, in words for a status, why a pod is not ready.
package podhealth

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Health is the state of one pod.
type Health struct {
	Ready bool
	// Faulty is true when the pod is not ready for a reason other than a normal start.
	Faulty bool
	// Problem gives the cause first, and names the container and the pod. It is empty for a ready pod.
	Problem string
}

// Of reads a pod's status.
func Of(pod *corev1.Pod) Health {
	if condition(pod, corev1.PodReady).Status == corev1.ConditionTrue {
		return Health{Ready: true}
	}
	if why := Unschedulable(pod); why != "" {
		return fault("pod %s cannot be scheduled: %s", pod.Name, why)
	}
	if problem := containerFaults(pod); problem != "" {
		return Health{Faulty: true, Problem: problem}
	}
	statuses := pod.Status.ContainerStatuses
	if ContainersReady(pod) {
		return fault("pod %s is not ready, although its containers were; check node %s", pod.Name, pod.Spec.NodeName)
	}
	if i := slices.IndexFunc(statuses, failsProbe); i >= 0 {
		return Health{Problem: fmt.Sprintf("container %s does not pass its readiness check (pod %s)", statuses[i].Name, pod.Name)}
	}
	return Health{Problem: fmt.Sprintf("pod %s is starting", pod.Name)}
}

// ContainersReady gives the kubelet's last word. It stays true when Kubernetes takes a pod for unready because its node is silent.
func ContainersReady(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return len(statuses) > 0 && !slices.ContainsFunc(statuses, func(c corev1.ContainerStatus) bool { return !c.Ready })
}

// Finished reports whether a pod has ended for good, as an evicted one has.
func Finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// containerFaults spells out the first fault, since three pull errors say the same thing three times.
func containerFaults(pod *corev1.Pod) (problem string) {
	var others []string
	unfinished := slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
	})
	for _, container := range append(unfinished, pod.Status.ContainerStatuses...) {
		if cause := containerFault(pod, container); cause != "" && problem == "" {
			problem = "container " + container.Name + " " + cause
		} else if cause != "" {
			others = append(others, container.Name)
		}
	}
	if len(others) > 0 {
		problem += " (also failing: " + strings.Join(others, ", ") + ")"
	}
	return problem
}

func containerFault(pod *corev1.Pod, container corev1.ContainerStatus) string {
	waiting := container.State.Waiting
	ended := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
	switch {
	case container.Ready:
		return ""
	case waiting != nil && strings.Contains(waiting.Reason, "Image"):
		return fmt.Sprintf("cannot pull image %s: %s (%s; pod %s)", container.Image, quotable(waiting.Message), waiting.Reason, pod.Name)
	case waiting != nil && strings.HasSuffix(waiting.Reason, "Error"):
		return fmt.Sprintf("cannot be started: %s (%s; pod %s)", quotable(waiting.Message), waiting.Reason, pod.Name)
	case ended == nil || failsProbe(container):
		return ""
	}
	where := fmt.Sprintf("pod %s; restarts: %d", pod.Name, container.RestartCount)
	if ended.Reason == "OOMKilled" {
		return fmt.Sprintf("ran out of memory and exited with code %d (OOMKilled; %s)", ended.ExitCode, where)
	}
	if line := crashLine(ended); line != "" {
		return fmt.Sprintf("exited with code %d: %s (%s)", ended.ExitCode, line, where)
	}
	return fmt.Sprintf("exited with code %d (%s; %s); read its log with kubectl logs --previous -n %s %s -c %s",
		ended.ExitCode, ended.Reason, where, pod.Namespace, pod.Name, container.Name)
}

// failsProbe is also true for a moment in every normal start, so it is not a fault by itself.
func failsProbe(container corev1.ContainerStatus) bool {
	return !container.Ready && container.Started != nil && *container.Started
}

func fault(format string, args ...any) Health {
	return Health{Faulty: true, Problem: fmt.Sprintf(format, args...)}
}

func condition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == conditionType {
			return c
		}
	}
	return corev1.PodCondition{}
}

// SilentSince returns when Kubernetes took a pod for unready because its node is silent, or nil.
func SilentSince(pod *corev1.Pod) *metav1.Time {
	if ready := condition(pod, corev1.PodReady); ready.Status != corev1.ConditionTrue && ContainersReady(pod) {
		return &ready.LastTransitionTime
	}
	return nil
}

// RunningSince returns when a pod's first container started, or zero if that does not run. The pod may be nil.
func RunningSince(pod *corev1.Pod) time.Time {
	if pod == nil || len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil {
		return time.Time{}
	}
	return pod.Status.ContainerStatuses[0].State.Running.StartedAt.Time
}

// Unschedulable returns what the scheduler says of a pod that fits no node, or "".
func Unschedulable(pod *corev1.Pod) string {
	if scheduled := condition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return cmp.Or(scheduled.Message, scheduled.Reason, "no node takes it")
	}
	return ""
}
