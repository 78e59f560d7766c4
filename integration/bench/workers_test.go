//go:build e2e

package bench_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// measureWorkers alternates the floor with what a CI job does, and then lets a worker of each kind come to rest.
func measureWorkers(b *testing.B, r *report) {
	namespace := e2e.Namespace(b, "workers")
	e2e.AllowPodWorkers(b, namespace)
	seed := e2e.Create(b, namespace, "seed").AwaitReady(b)
	var floors, returns, runs []float64
	for i := range rounds {
		name := fmt.Sprint("round-", i)
		floors = append(floors, measureFloor(b, seed, name))

		var tenant *e2e.Tenant
		runs = append(runs, timed(func() {
			returns = append(returns, timed(func() { e2e.Berth(b, "create", name, "-n", namespace, "--workers", "1") }))
			tenant = e2e.Follow(b, namespace, name).AwaitReady(b)
			runPod(b, tenant.Config(b))
		}))
		tenant.Delete(b)
		tenant.AwaitNoPods(b)
	}
	seed.Delete(b)
	floor := measured("Floor: a bare API server pod", "s", floors...)
	r.add(floor, measured("berth create --workers 1, until it returns", "s", returns...).against(floor),
		measured("berth create --workers 1, until a pod runs", "s", runs...).against(floor).atMost(5))

	kinds, workers := []string{"pods", "emulated"}, map[string]*corev1.Pod{}
	for _, kind := range kinds {
		took := timed(func() { e2e.Berth(b, "create", kind, "-n", namespace, "--workers", "1", "--worker-type", kind) })
		if kind == "emulated" {
			r.add(measured("The same with an emulated microVM, until it returns", "s", took))
		}
		id := e2e.Follow(b, namespace, kind).AwaitReady(b).Status.ID
		workers[kind] = &e2e.Pods(b, namespace, client.MatchingLabels{v1alpha1.TenantIDLabel: id, "app.kubernetes.io/component": "node"})[0]
	}
	time.Sleep(settling)
	memory, cpu := idleUse(b, workers[kinds[0]], workers[kinds[1]])
	for i, kind := range kinds {
		r.add(measured("Idle memory of a worker: "+kind, "MiB", memory[i]...), measured("Idle CPU of a worker: "+kind, "millicores", cpu[i]...))
	}
}

func runPod(b *testing.B, config *rest.Config) {
	pods := e2e.Client(b, config).CoreV1().Pods("default")
	pod := &corev1.Pod{ObjectMeta: e2e.Named("default", "first")}
	pod.Spec.Containers = []corev1.Container{{Name: "web", Image: sandbox.WorkloadImage, Args: []string{"serve"}}}
	_, err := pods.Create(b.Context(), pod, metav1.CreateOptions{})
	e2e.Must(b, err)
	e2e.Eventually(b, "the pod to run", func() error {
		now, err := pods.Get(b.Context(), pod.Name, metav1.GetOptions{})
		return errors.Join(err, e2e.Same(corev1.PodRunning, now.Status.Phase))
	})
}
