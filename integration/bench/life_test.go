//go:build e2e

package bench_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func measureFloor(b *testing.B, seed *e2e.Tenant, name string) float64 {
	pod := stockPod(b, seed, name)
	pod.Spec.Containers = pod.Spec.Containers[:1]
	defer removePod(b, pod)
	return timed(func() { startPod(b, seed, pod) })
}

// measureLife alternates the floor with a tenant's whole life, and returns the floor.
func measureLife(b *testing.B, r *report, seed *e2e.Tenant) row {
	var floors, creations, wakes, requests, deletions []float64
	sleeper := e2e.Create(b, seed.Namespace, "sleeper", e2e.SleepAfter(5*time.Second))
	sleeper.AwaitAsleep(b)
	for i := range rounds {
		name := fmt.Sprint("round-", i)
		floors = append(floors, measureFloor(b, seed, name))

		var tenant *e2e.Tenant
		works := func() {
			e2e.Must(b, e2e.Write(b, tenant.AwaitReady(b).Config(b), strings.ToLower(rand.Text()), "first try"))
		}
		creations = append(creations, timed(func() { tenant = e2e.Create(b, seed.Namespace, name); works() }))
		tenant.Edit(b, `{"hibernated": true}`)
		tenant.AwaitNoPods(b)
		tenant.AwaitCondition(b, "Ready=False/Hibernated")
		wakes = append(wakes, timed(func() { tenant.Edit(b, `{"hibernated": false}`); works() }))
		deletions = append(deletions, timed(func() { e2e.Must(b, e2e.Management.Delete(b.Context(), tenant.DeepCopy())); tenant.AwaitNoPods(b) }))
		e2e.AwaitGone(b, tenant.DeepCopy())

		api := e2e.Client(b, sleeper.Config(b)).CoreV1()
		requests = append(requests, timed(func() {
			_, err := api.Namespaces().Get(b.Context(), "default", metav1.GetOptions{})
			e2e.Must(b, err)
		}))
		utilnet.CloseIdleConnectionsFor(api.RESTClient().(*rest.RESTClient).Client.Transport)
		sleeper.AwaitReady(b).AwaitAsleep(b)
	}
	sleeper.Delete(b)
	floor := measured("Floor: a bare API server pod", "s", floors...)
	r.add(floor,
		measured("Apply to Ready and a first write", "s", creations...).against(floor).atMost(1.6),
		measured("First request to a sleeper, until its answer", "s", requests...).against(floor).atMost(1.4),
		measured("Wake to Ready and a first write", "s", wakes...).against(floor).atMost(1.5),
		measured("Delete until the pods are gone", "s", deletions...).against(floor).atMost(2))
	return floor
}

// measureUpgrade reads every 50 ms with no retry at all, until the old pod is gone.
func measureUpgrade(b *testing.B, r *report, namespace string) {
	tenant := e2e.Create(b, namespace, "upgraded", func(s *v1alpha1.TenantClusterSpec) { s.Version = older }).AwaitReady(b)
	api := e2e.Client(b, tenant.Config(b)).RESTClient()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var sent, failed float64
	var group sync.WaitGroup
	group.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			if sent++; api.Get().AbsPath("/api/v1/namespaces/default").MaxRetries(0).Timeout(5*time.Second).Do(b.Context()).Error() != nil {
				failed++
			}
		}, 50*time.Millisecond)
	})
	tenant.Edit(b, `{"version": %q}`, newest)
	tenant.AwaitSettled(b)
	stop()
	group.Wait()
	r.add(measured(fmt.Sprintf("Failed in an upgrade, of %g", sent), "requests", failed).atMost(0))
	tenant.Delete(b)
}
