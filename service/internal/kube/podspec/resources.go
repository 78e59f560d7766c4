package podspec

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// CheckResources returns the first mistake in a container's resources, which may be nil.
// Kubernetes would refuse it in terms of a Deployment that the user never wrote, or take 64m for less than a byte.
func CheckResources(given *corev1.ResourceRequirements) error {
	if given == nil {
		return nil
	}
	for _, amounts := range []corev1.ResourceList{given.Limits, given.Requests} {
		for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			if amount := amounts[name]; !amount.IsZero() && amount.CmpInt64(1<<20) < 0 {
				return fmt.Errorf("%s is %s, which is less than 1Mi; write megabytes as Mi, since m means thousandths and no unit means bytes", name, &amount)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given.Limits)) {
		if request, limit := given.Requests[name], given.Limits[name]; request.Cmp(limit) > 0 {
			return fmt.Errorf("the request for %s is above its limit; lower it", name)
		}
	}
	return nil
}

// AddTo adds amounts to a sum.
func AddTo(sum, more corev1.ResourceList) {
	for name, amount := range more {
		total := sum[name]
		total.Add(amount)
		sum[name] = total
	}
}

// Requested sums up the requests of the containers that run for as long as a pod does, or returns nil if there are none.
func Requested(pod *corev1.PodSpec) *corev1.ResourceRequirements {
	sum := corev1.ResourceList{}
	for i, container := range slices.Concat(pod.Containers, pod.InitContainers) {
		if i < len(pod.Containers) || container.RestartPolicy != nil {
			AddTo(sum, container.Resources.Requests)
		}
	}
	if len(sum) == 0 {
		return nil
	}
	return &corev1.ResourceRequirements{Requests: sum}
}
