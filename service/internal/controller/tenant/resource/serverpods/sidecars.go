package serverpods

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/podspec"
)

// addSidecars uses Kubernetes' own kind of sidecar, which outlives the API server: a plugin serves its last request, and a shipper gets its last line.
func addSidecars(pod *corev1.PodSpec, sidecars []v1alpha1.Sidecar) {
	if len(sidecars) == 0 {
		return
	}
	shared := corev1.VolumeMount{Name: "shared", MountPath: v1alpha1.SharedDir}
	folder := &corev1.EmptyDirVolumeSource{SizeLimit: new(resource.MustParse("1Gi"))}
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: shared.Name, VolumeSource: corev1.VolumeSource{EmptyDir: folder}})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, shared)

	small := corev1.ResourceRequirements{
		Requests: podspec.Requests("10m", "32Mi"), Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")},
	}
	for i, sidecar := range sidecars {
		container := podspec.Explained(sidecar.Name, sidecar.Image, sidecar.Command...)
		container.Args, container.Env, container.Resources = sidecar.Args, sidecar.Env, *cmp.Or(sidecar.Resources, &small)
		container.RestartPolicy, container.VolumeMounts = new(corev1.ContainerRestartPolicyAlways), []corev1.VolumeMount{shared}
		pod.Volumes = append(pod.Volumes, mountExtra(&container, fmt.Sprint("sidecar-", i), sidecar.ExtraVolumes)...)
		pod.InitContainers = append(pod.InitContainers, container)
	}
}
