package members

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
)

// seedOf returns the revision that a member without data starts at. All members need the same, since
// one that joins may replay the store's whole log. No store makes a million writes a second, so one
// that starts at its creation time in microseconds is above every older one.
func seedOf(cc *controllercontext.Context) int64 {
	return cmp.Or(cc.Object.Status.InitialRevision, cc.Object.CreationTimestamp.UnixMicro())
}

func (r *Resource) addSeeder(pod *corev1.PodSpec, cc *controllercontext.Context) {
	container := r.config.Seeder.Container(pod, "seed", "seed-store", "--data-dir="+dataDir+"/data", fmt.Sprintf("--revision=%d", seedOf(cc)))
	if seedOf(cc) <= 1 {
		return
	}
	container.VolumeMounts = []corev1.VolumeMount{{Name: storekey.DataVolume, MountPath: dataDir}}
	container.Resources.Requests = podspec.Requests("100m", "64Mi")
	container.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")}
	pod.InitContainers = []corev1.Container{container}
}
