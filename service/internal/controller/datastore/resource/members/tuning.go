package members

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/podspec"
)

// tune bounds a member's memory and history, and lets it stop gracefully. A change here restarts no leader: see storekey.Stamp.
func tune(pod *corev1.PodSpec, managed *v1alpha1.ManagedEtcd) {
	container, limit := &pod.Containers[0], managed.MemoryLimitBytes()
	container.Command = append(container.Command,
		// etcd keeps this many log entries in memory, and up to 100 more, whatever their size. Each may be 1.5 MiB.
		"--snapshot-catchup-entries=100",
		// The log on the volume is cut only at a snapshot, and a member that starts reads all the rest into memory.
		"--snapshot-count=200",
		// Only with a port to itself does gRPC finish the requests in flight when the member stops.
		"--listen-client-http-urls=https://127.0.0.1:2378",
		// etcd keeps history for 1.1 to 2.1 times this, which makes upstream's five to ten minutes. Of two such flags, the later counts.
		"--auto-compaction-retention=4m35s",
	)
	container.Env = append(container.Env,
		corev1.EnvVar{Name: "GOGC", Value: "50"},
		corev1.EnvVar{Name: "GOMEMLIMIT", Value: fmt.Sprint(limit / 4 * 3)},
	)
	// There is no limit on CPU, since a member that is throttled misses heartbeats.
	container.Resources = corev1.ResourceRequirements{
		Requests: podspec.Requests("100m", "512Mi"),
		Limits:   corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(limit, resource.BinarySI)},
	}
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	pod.PriorityClassName = podspec.StorePriorityClass
}
