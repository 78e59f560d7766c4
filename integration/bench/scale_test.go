//go:build e2e

package bench_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// measureScale has a real management cluster and store. The tenants' pods are simulated by kwok, and their APIs by stand-ins.
func measureScale(b *testing.B, r *report) {
	apis := simulateNodes(b)
	var perTenant []row
	made := 0
	for _, size := range []int{100, 1000} {
		// In batches, so that no wait is long.
		for ; made < size; made += 100 {
			addSimulated(b, fmt.Sprint("scale-", made), 100)
		}
		label := fmt.Sprintf("%d simulated: ", size)
		b.Run(fmt.Sprint("restart at ", size), func(b *testing.B) {
			took, writes := restart(b, apis)
			memory, cpu := usage(b, &e2e.OperatorPods(b)[0])
			perTenant = append(perTenant, measured(label+"CPU of that, per tenant", "ms", 1000*cpu/float64(size)))
			r.add(measured(label+"operator's memory", "MiB", memory).atMost(300), measured(label+"restart until converged", "s", took).atMost(60),
				measured(label+"writes in that", "requests", float64(writes)).atMost(0))
			if last := perTenant[len(perTenant)-1]; size == 100 {
				r.add(last)
			} else {
				// Linear, with a quarter for noise.
				r.add(last.against(perTenant[0]).atMost(1.25))
			}
		})
	}
}

func addSimulated(b *testing.B, namespace string, count int) {
	e2e.Must(b, e2e.Management.Create(b.Context(), &corev1.Namespace{ObjectMeta: e2e.Named("", namespace)}))
	for i := range count {
		e2e.Must(b, e2e.Management.Create(b.Context(), &v1alpha1.TenantCluster{ObjectMeta: e2e.Named(namespace, fmt.Sprint("t", i)), Spec: v1alpha1.TenantClusterSpec{
			Version: newest, Endpoint: v1alpha1.Endpoint{Type: v1alpha1.EndpointClusterIP},
			ControlPlane: v1alpha1.ControlPlane{
				NodeSelector: map[string]string{simulated: ""}, Tolerations: []corev1.Toleration{{Key: simulated, Operator: corev1.TolerationOpExists}},
			},
		}}))
	}
	awaitNamespace(b, namespace, "Reconciling=False/Reconciled")
}

// awaitNamespace waits until each of its tenants has some conditions.
func awaitNamespace(b *testing.B, namespace string, conditions ...string) {
	e2e.Eventually(b, "the tenants of "+namespace, func() error {
		var list v1alpha1.TenantClusterList
		e2e.Must(b, e2e.Management.List(b.Context(), &list, client.InNamespace(namespace)))
		for _, tenant := range list.Items {
			for _, condition := range conditions {
				if err := e2e.HasCondition(tenant.Status.Conditions, condition); err != nil {
					time.Sleep(time.Second)
					return fmt.Errorf("%s: %w", tenant.Name, err)
				}
			}
		}
		return nil
	})
}

// countWrites counts the operator's writes to the management cluster, from a time when it should be at rest.
func countWrites(b *testing.B) *atomic.Int32 {
	var written atomic.Int32
	e2e.Gate(b, func(write e2e.OperatorWrite) bool {
		// The store's size moves by itself.
		if !strings.Contains(write.What, "datastores/status") {
			written.Add(1)
		}
		return true
	})
	time.Sleep(window)
	written.Store(0)
	return &written
}

var busy = regexp.MustCompile(`(?m)^(workqueue_depth|controller_runtime_active_workers)\{.*"tenantcluster".*\} [1-9]`)

func noPassLeft(page string) error { return e2e.Same("", busy.FindString(page)) }

// restart times the operator's pod from its deletion until it has read every tenant's objects again, and has no pass left to make.
func restart(b *testing.B, apis *standIns) (seconds float64, writes int) {
	written := countWrites(b)
	apis.forget()
	seconds = timed(func() {
		e2e.Must(b, e2e.Management.Delete(b.Context(), &e2e.OperatorPods(b)[0]))
		e2e.Eventually(b, "every object to be read", func() error { unread, _ := apis.progress(); return e2e.Same(0, unread) })
		e2e.Eventually(b, "the last pass", func() error { return noPassLeft(e2e.OperatorPage(b, "/metrics")) })
	})
	time.Sleep(window)
	_, writes = apis.progress()
	return seconds, writes + int(written.Load())
}
