//go:build e2e

package bench_test

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
)

const (
	// settling outlasts Go's forced collection, after which a program gives back what its start took.
	settling = 130 * time.Second
	window   = 15 * time.Second
)

// measureIdleTenant runs a new tenant and a stock control plane side by side.
func measureIdleTenant(b *testing.B, r *report, seed *e2e.Tenant) {
	stock := stockPod(b, seed, "idle")
	stockConfig := startPod(b, seed, stock)
	tenant := e2e.Create(b, seed.Namespace, "idle").AwaitReady(b)
	pods, configs := []*corev1.Pod{stock, &tenant.Pods(b)[0]}, []*rest.Config{stockConfig, tenant.Config(b)}
	configs[1].Host, configs[1].ServerName = "https://"+net.JoinHostPort(pods[1].Status.PodIP, "6443"), "kubernetes"
	time.Sleep(settling)

	memory, cpu := idleUse(b, pods[0], pods[1])
	var writes [2][]float64
	for range rounds {
		for i, config := range configs {
			writes[i] = append(writes[i], throughput(b, config))
		}
	}
	stockMemory, stockCPU := measured("Stock: idle memory", "MiB", memory[0]...), measured("Stock: idle CPU", "millicores", cpu[0]...)
	stockWrites := measured("Stock: write throughput", "a second", writes[0]...)
	r.add(stockMemory, measured("Tenant: idle memory", "MiB", memory[1]...).against(stockMemory),
		stockCPU, measured("Tenant: idle CPU", "millicores", cpu[1]...).against(stockCPU),
		stockWrites, measured("Tenant: write throughput", "a second", writes[1]...).against(stockWrites).atLeast(0.9))

	held, err := e2e.Client(b, configs[1]).CoreV1().ConfigMaps("default").List(b.Context(), metav1.ListOptions{LabelSelector: "load"})
	e2e.Must(b, errors.Join(err, e2e.Same(rounds*batch, len(held.Items))))
	r.add(measured(fmt.Sprintf("Restarts with %d objects", len(held.Items)), "containers", float64(e2e.Restarts(tenant.Pods(b)))).atMost(0))
	removePod(b, stock)
	tenant.Delete(b)
}

// idleUse watches two pods side by side, in MiB and millicores.
func idleUse(b *testing.B, first, second *corev1.Pod) (memory, cpu [2][]float64) {
	pods := []*corev1.Pod{first, second}
	for range 3 {
		var before [2]float64
		for i, pod := range pods {
			_, before[i] = usage(b, pod)
		}
		time.Sleep(window)
		for i, pod := range pods {
			held, spent := usage(b, pod)
			memory[i], cpu[i] = append(memory[i], held), append(cpu[i], 1000*(spent-before[i])/window.Seconds())
		}
	}
	return memory, cpu
}

// batch is how many ConfigMaps of 1 KiB one round of throughput makes.
const batch = 2000

func throughput(b *testing.B, config *rest.Config) float64 {
	config.QPS = -1
	configMaps := e2e.Client(b, config).CoreV1().ConfigMaps("default")
	object := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "load-", Labels: map[string]string{"load": ""}}, Data: map[string]string{"x": strings.Repeat("x", 1024)},
	}
	var group errgroup.Group
	group.SetLimit(8)
	return batch / timed(func() {
		for range batch {
			group.Go(func() error {
				_, err := configMaps.Create(b.Context(), object.DeepCopy(), metav1.CreateOptions{})
				return err
			})
		}
		e2e.Must(b, group.Wait())
	})
}
