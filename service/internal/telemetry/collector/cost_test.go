package collector

import "testing"

func TestCost(t *testing.T) {
	f := parse(t, `
tenants: [{metadata: {namespace: team, name: blue, labels: {team: shop, other: x}}, status: {id: a, uptime: {earlierSeconds: 7200}}}]
pods:
- {metadata: {namespace: team, labels: {berth.dev/tenant-id: a}}, spec: {resources: {requests: {cpu: 250m, memory: 1Ki}}}}
- {metadata: {namespace: team, labels: {berth.dev/tenant-id: a}}, spec: {resources: {requests: {cpu: 500m, memory: 1Ki}}}}
- {metadata: {namespace: team, labels: {berth.dev/tenant-id: a}}, spec: {resources: {requests: {cpu: 9}}}, status: {phase: Failed}}
- {metadata: {namespace: other, labels: {berth.dev/tenant-id: a}}, spec: {resources: {requests: {cpu: 9}}}}
disks: [{metadata: {namespace: team, labels: {berth.dev/tenant-id: a}}, spec: {resources: {requests: {storage: 4Ki}}}}]`)
	c := leading(f)
	c.costLabels = []string{"team", "absent"}
	expect(t, []string{
		"awake_seconds_total 7200", "disk_bytes 4096", "info{datastore=,target_version=,version=} 1", "label{key=team,value=shop} 1",
		"requested_cpu_cores 0.75", "requested_memory_bytes 2048",
	}, samples(t, c, "berth_tenant_"))
	expect(t, []string{" counter"}, samples(t, c, "# TYPE berth_tenant_awake_seconds_total"))
}

func TestPool(t *testing.T) {
	f := parse(t, `pools: [{metadata: {namespace: team, name: ci}, status: {unclaimed: 3, ready: 1, claimed: 5, waiting: 4}}]`)
	expect(t, []string{"tenants{pool=ci,state=claimed} 5", "tenants{pool=ci,state=ready} 1", "tenants{pool=ci,state=unready} 2", "waiting_claims{pool=ci} 4"},
		samples(t, leading(f), "berth_pool_"))
}
