//go:build e2e

package bench_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// The operator probes with the admin's certificate.
const auditOfTheOperator = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["ResponseStarted", "ResponseComplete"],
  "rules": [{"level": "Metadata", "users": ["berth-operator", "berth-admin"]}]}`

// measureTen applies ten tenants at once, and then watches the operator at rest. The first has an audit log, to count the requests that it gets.
func measureTen(b *testing.B, r *report, namespace string, floor row) {
	tenants := make([]*e2e.Tenant, 10)
	took := timed(func() {
		for i := range tenants {
			tenants[i] = e2e.Create(b, namespace, fmt.Sprint("ten-", i), func(s *v1alpha1.TenantClusterSpec) {
				if i == 0 {
					s.Audit.Policy = auditOfTheOperator
				}
			})
		}
		for _, tenant := range tenants {
			e2e.Must(b, e2e.Write(b, tenant.AwaitReady(b).Config(b), "first", "try"))
		}
	})
	r.add(measured("Ten at once, until all work", "s", took).against(floor).atMost(14),
		measured("Restarts among the ten", "containers", float64(e2e.Restarts(e2e.Pods(b, namespace, nil)))).atMost(0))

	var writes atomic.Int32
	e2e.Gate(b, func(e2e.OperatorWrite) bool { writes.Add(1); return true })
	time.Sleep(window)
	writes.Store(0)
	audited := func() (reads, all int) {
		log := e2e.Kubectl(b, "logs", "-n", namespace, tenants[0].Pods(b)[0].Name)
		return len(regexp.MustCompile(`"verb":"(get|list|watch)"`).FindAllString(log, -1)), strings.Count(log, `"kind":"Event","apiVersion":"audit.k8s.io/v1"`)
	}
	readsBefore, allBefore := audited()
	managementBefore := managementReads(b)
	var memory []float64
	minutes := timed(func() {
		for range 4 {
			time.Sleep(window)
			held, _ := usage(b, &e2e.OperatorPods(b)[0])
			memory = append(memory, held)
		}
	}) / 60
	reads, all := audited()
	e2e.Must(b, e2e.Same(true, all > allBefore))
	inside := all - allBefore
	r.add(measured("Operator's memory, ten tenants", "MiB", memory...).atMost(45),
		measured("Operator's idle requests, per tenant", "a minute", (float64(inside)+(managementReads(b)-managementBefore)/10)/minutes).atMost(12),
		measured("Operator's idle writes, but for its lease", "requests", float64(int(writes.Load())+inside-(reads-readsBefore))).atMost(0))
}

// managementReads is how many the operator has made of the management cluster.
func managementReads(b *testing.B) (total float64) {
	host := e2e.Get(b, &corev1.Service{ObjectMeta: e2e.Named("default", "kubernetes")}).Spec.ClusterIP
	for _, match := range regexp.MustCompile(`(?m)^rest_client_requests_total\{.*host="`+host+`:443".*method="GET".*\} (\S+)$`).
		FindAllStringSubmatch(e2e.OperatorPage(b, "/metrics"), -1) {
		count, err := strconv.ParseFloat(match[1], 64)
		e2e.Must(b, err)
		total += count
	}
	e2e.Must(b, e2e.Same(true, total > 0))
	return total
}
