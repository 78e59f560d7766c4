package proxyreport

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

func TestReportsOfReplicasAreMerged(t *testing.T) {
	p, tenant := NewPoller(owned.Objects{}, "berth"), types.NamespacedName{Namespace: "team", Name: "demo"}
	var replicas []*replica
	for range 2 {
		replicas = append(replicas, &replica{store: storekey.ID("main"), delays: map[string]time.Duration{}})
	}
	p.Observe(tenant, "main", "id")
	for _, step := range []struct {
		name          string
		first, second Tenant
		news          bool
		delay         time.Duration
	}{
		{"the first count", Tenant{Used: 1, Quota: 1 << 20}, Tenant{}, true, 0},
		{"a little more", Tenant{Used: 2, Quota: 1 << 20}, Tenant{Used: 3, Quota: 1 << 20}, false, 0},
		{"one refuses", Tenant{Used: 2, Quota: 1 << 20}, Tenant{Used: 3, Quota: 1 << 20, Refused: 1 << 20}, true, 0},
		{"both delay", Tenant{Quota: 1 << 20, Throttled: Rate, Delay: 5}, Tenant{Delay: 2}, true, 7},
		{"one counts from 0 again", Tenant{Quota: 1 << 20, Throttled: Rate, Delay: 6}, Tenant{Delay: 1}, false, 9},
	} {
		replicas[0].report, replicas[1].report = Report{"id": step.first}, Report{"id": step.second}
		news, _ := p.take(replicas)
		testenv.Equal(t, step.name, []any{step.news, step.delay}, []any{len(news) > 0, p.tenants[tenant].delay})
	}
}
