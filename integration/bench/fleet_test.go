//go:build e2e

package bench_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
)

// measureFleet has a real management cluster, store, operator and gateway. Its sleepers are simulated: see [copySleeper].
func measureFleet(b *testing.B, r *report) {
	e2e.Must(b, e2e.Management.Create(b.Context(), &corev1.Namespace{ObjectMeta: e2e.Named("", "model")}))
	model := e2e.Create(b, "model", "original", e2e.SleepAfter(5*time.Second))
	model.AwaitAsleep(b)

	var first []row
	made := 0
	for _, size := range []int{1000, 10_000} {
		copySleeper(b, e2e.Get(b, model.DeepCopy()), made, size)
		made = size
		b.Run(fmt.Sprint("restart at ", size), func(b *testing.B) {
			costs := measureRestingFleet(b, r, size)
			for i := range first {
				// Linear, with a quarter for noise.
				costs[i] = costs[i].against(first[i]).atMost(1.25)
			}
			r.add(costs...)
			first = costs
		})
	}

	last := copyName(made - 1)
	e2e.Kubectl(b, "delete", "resourcequota", "-n", last.Namespace, noPods)
	sleeper := e2e.Follow(b, last.Namespace, last.Name)
	sleeper.AwaitAsleep(b)
	r.add(measured(fmt.Sprintf("%d sleepers: first request to one", made), "s", timed(func() {
		_, err := e2e.Client(b, sleeper.Config(b)).Discovery().ServerVersion()
		e2e.Must(b, err)
	})))
}

// measureRestingFleet restarts the operator and the gateway, and watches them for two minutes with a scrape every 30 seconds.
// It returns the costs for each tenant.
func measureRestingFleet(b *testing.B, r *report, size int) []row {
	writes := countWrites(b)
	e2e.Kubectl(b, "rollout", "restart", "deployment/berth-gateway", "-n", e2e.System)
	e2e.Kubectl(b, "rollout", "status", "deployment/berth-gateway", "-n", e2e.System)
	took := timed(func() { restartOperator(b); awaitPasses(b, size) })
	operator := &e2e.OperatorPods(b)[0]
	_, started := usage(b, operator)

	const rest = 2 * time.Minute
	var operators, gateways, proxies []float64
	for second := range int(rest.Seconds()) {
		if second%30 == 0 {
			e2e.OperatorPage(b, "/metrics")
		}
		held, _ := usage(b, operator)
		operators = append(operators, held)
		time.Sleep(time.Second)
	}
	_, rested := usage(b, operator)
	for _, pod := range e2e.Pods(b, e2e.System, nil) {
		if pod.DeletionTimestamp == nil && strings.HasPrefix(pod.Name, "berth-gateway-") {
			held, _ := usage(b, &pod)
			gateways = append(gateways, held)
		} else if strings.Contains(pod.Name, "proxy") {
			held, _ := usage(b, &pod)
			proxies = append(proxies, held)
		}
	}

	label, each := fmt.Sprintf("%d sleepers: ", size), 1000/float64(size)
	r.add(measured(label+"operator's memory, at most", "MiB", slices.Max(operators)).atMost(500),
		measured(label+"a gateway pod's memory", "MiB", slices.Max(gateways)).atMost(150),
		measured(label+"a store proxy pod's memory", "MiB", slices.Max(proxies)),
		measured(label+"restart until converged", "s", took),
		measured(label+"writes in all that", "requests", float64(writes.Load())).atMost(0))
	return []row{
		measured(label+"operator's memory, per tenant", "kB", slices.Max(operators)*1.048576*each),
		measured(label+"CPU of the restart, per tenant", "ms", started*each),
		measured(label+"idle CPU, per 1,000 tenants", "millicores", 1000*(rested-started)/rest.Seconds()*each),
	}
}

// restartOperator returns once the old pod is gone.
func restartOperator(b *testing.B) {
	old := &e2e.OperatorPods(b)[0]
	e2e.Must(b, e2e.Management.Delete(b.Context(), old))
	e2e.AwaitGone(b, old)
}

// awaitPasses waits until the operator has made at least so many whole passes over tenants since its start, and has none left.
// A scrape costs the more the larger the fleet is, so it asks only when the operator takes less than a fifth of a core.
func awaitPasses(b *testing.B, least int) {
	e2e.EventuallyWithin(b, time.Hour, "the operator's last pass", func() error {
		pods := e2e.OperatorPods(b)
		if len(pods) != 1 || pods[0].Status.Phase != corev1.PodRunning {
			return errors.New("it does not run")
		}
		_, before := usage(b, &pods[0])
		time.Sleep(5 * time.Second)
		if _, after := usage(b, &pods[0]); after-before >= 1 {
			return errors.New("it is busy")
		}
		page := e2e.OperatorPage(b, "/metrics")
		passes, err := e2e.WholePasses(page)
		return errors.Join(err, e2e.Same(true, passes >= least), noPassLeft(page))
	})
}
