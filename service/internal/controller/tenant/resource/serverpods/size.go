package serverpods

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podspec"
)

// size is a program's requests, and its memory limit as a multiple of the tenant's quota.
type size struct {
	cpu, memory   string
	limitPerQuota int64
}

// resources are the user's, or else the defaults. No CPU limit is set, since clients would feel the throttling.
func (s size) resources(given *corev1.ResourceRequirements, store v1alpha1.DataStoreChoice) corev1.ResourceRequirements {
	if given != nil {
		return *given
	}
	limit := resource.NewQuantity(s.limitPerQuota*key.SizedQuota(store), resource.BinarySI)
	return corev1.ResourceRequirements{Requests: podspec.Requests(s.cpu, s.memory), Limits: corev1.ResourceList{corev1.ResourceMemory: *limit}}
}

// collectorEnv passes on the user's gcPercent, and has Go collect its garbage before the kernel would kill the container for it.
func collectorEnv(gcPercent int32, resources corev1.ResourceRequirements) (env []corev1.EnvVar) {
	if gcPercent != 0 {
		env = append(env, corev1.EnvVar{Name: "GOGC", Value: strconv.Itoa(int(gcPercent))})
	}
	if limit := resources.Limits.Memory().Value(); limit > 0 {
		env = append(env, corev1.EnvVar{Name: "GOMEMLIMIT", Value: strconv.FormatInt(limit/10*9, 10)})
	}
	return env
}
