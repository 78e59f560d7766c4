//go:build e2e

package bench_test

import (
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
)

// measureGateway takes turns between the gateway and the Service of one tenant.
func measureGateway(b *testing.B, r *report, namespace string) {
	tenant := e2e.Create(b, namespace, "busy", e2e.AtGateway).AwaitReady(b)
	configs := []*rest.Config{tenant.Config(b), tenant.Config(b)}
	configs[0].Host, configs[0].ServerName = "https://"+net.JoinHostPort(tenant.Status.Endpoint.ClusterIP, "6443"), "kubernetes"
	var rates [2][]float64
	for turn := range 8 * rounds {
		rates[turn%2] = append(rates[turn%2], readRate(b, configs[turn%2]))
	}
	direct := measured("Reads at the tenant's Service", "a second", rates[0]...)
	r.add(direct, measured("Reads through the gateway", "a second", rates[1]...).against(direct).atLeast(0.9))
	tenant.Delete(b)
}

// readRate has 16 clients read one ConfigMap.
func readRate(b *testing.B, config *rest.Config) float64 {
	config.QPS = -1
	configMaps := e2e.Client(b, config).CoreV1().ConfigMaps("default")
	var group errgroup.Group
	group.SetLimit(16)
	return batch / timed(func() {
		for range batch {
			group.Go(func() error {
				_, err := configMaps.Get(b.Context(), "kube-root-ca.crt", metav1.GetOptions{})
				return err
			})
		}
		e2e.Must(b, group.Wait())
	})
}

// measureSleepers makes its tenants six at a time, so that never more than ten control planes run.
func measureSleepers(b *testing.B, r *report, namespace string) {
	const asleep, awake, atOnce = 18, 2, 6
	var sleepers []*e2e.Tenant
	for len(sleepers) < asleep {
		for range atOnce {
			sleepers = append(sleepers, e2e.Create(b, namespace, fmt.Sprint("asleep-", len(sleepers)), e2e.SleepAfter(5*time.Second)))
		}
		for _, tenant := range sleepers[len(sleepers)-atOnce:] {
			tenant.AwaitAsleep(b)
		}
	}
	var seed *e2e.Tenant
	for i := range awake {
		seed = e2e.Create(b, namespace, fmt.Sprint("awake-", i), e2e.AtGateway).AwaitReady(b)
	}
	pods := slices.Concat(e2e.Pods(b, namespace, nil), e2e.Pods(b, e2e.System, nil))
	stock := stockPod(b, seed, "sleep")
	startPod(b, seed, stock)
	time.Sleep(settling)
	var fleet float64
	for _, pod := range pods {
		held, _ := usage(b, &pod)
		fleet += held
	}
	one, _ := usage(b, stock)
	removePod(b, stock)
	all := measured("Twenty stock control planes, from one", "MiB", (asleep+awake)*one)
	r.add(all, measured("Twenty tenants with two awake, and Berth's pods", "MiB", fleet).against(all).atMost(0.15))

	// Eight wake by the clock beside the two.
	wake := time.Now().UTC().Add(70 * time.Second)
	for _, tenant := range sleepers[:8] {
		tenant.Edit(b, `{"sleep": {"after": "1h", "schedule": {"sleep": "0 0 29 2 *", "wake": %q}}}`, wake.Format("4 15 * * *"))
	}
	for _, tenant := range sleepers[:8] {
		tenant.AwaitReady(b)
	}
	r.add(measured("Restarts when eight wake in one minute", "containers", float64(e2e.Restarts(e2e.Pods(b, namespace, nil)))).atMost(0))
}
