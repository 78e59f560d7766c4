//go:build e2e

package tenants_test

import (
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
)

// BenchmarkReady alternates a bare API server pod, the floor, with a tenant, and reports the medians.
func BenchmarkReady(b *testing.B) {
	namespace := e2e.Namespace(b, "bench")
	seed := e2e.Create(b, namespace, "seed").AwaitReady(b)
	var floors, tenants []float64
	var restarts int32
	for b.Loop() {
		name := fmt.Sprint("round-", len(floors))
		floors = append(floors, floor(b, seed, name).Seconds())

		start := time.Now()
		tenant := e2e.Create(b, namespace, name).AwaitReady(b)
		tenants = append(tenants, time.Since(start).Seconds())
		e2e.Must(b, e2e.Write(b, tenant.Config(b), "first", "try"))
		restarts += e2e.Restarts(tenant.Pods(b))
		tenant.Delete(b)
	}
	b.Logf("floor %.1f s, tenant %.1f s", floors, tenants)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(floors), "floor-s")
	b.ReportMetric(median(tenants), "ready-s")
	b.ReportMetric(median(tenants)/median(floors), "ready/floor")
	b.ReportMetric(float64(restarts), "restarts")
}

// floor times the seed's API server alone, on an empty prefix, from the pod's creation to its first good /readyz.
func floor(b *testing.B, seed *e2e.Tenant, name string) time.Duration {
	model := seed.Pods(b)[0]
	pod := &corev1.Pod{ObjectMeta: e2e.Named(seed.Namespace, name), Spec: model.Spec}
	pod.Annotations = model.Annotations // They hold the API server's configuration files.
	pod.Spec.NodeName, pod.Spec.Containers, pod.Spec.TerminationGracePeriodSeconds = "", pod.Spec.Containers[:1], new(int64(1))
	pod.Spec.Containers[0].Command = append(pod.Spec.Containers[0].Command, "--etcd-prefix=/"+seed.Status.ID+"/"+name)
	config := seed.Config(b)
	config.ServerName = "kubernetes"

	start := time.Now()
	e2e.Must(b, e2e.Management.Create(b.Context(), pod))
	e2e.Eventually(b, "the pod's address", func() error { return e2e.Same(true, e2e.Get(b, pod).Status.PodIP != "") })
	config.Host = "https://" + net.JoinHostPort(pod.Status.PodIP, "6443")
	api := e2e.Client(b, config).RESTClient()
	e2e.Eventually(b, "/readyz", func() error { return api.Get().AbsPath("/readyz").MaxRetries(0).Do(b.Context()).Error() })
	took := time.Since(start)

	e2e.Must(b, e2e.Management.Delete(b.Context(), pod))
	e2e.AwaitGone(b, pod)
	return took
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
