package collector

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// fleet stands in for the cache.
type fleet struct {
	Tenants  []v1alpha1.TenantCluster       `json:"tenants"`
	Stores   []v1alpha1.DataStore           `json:"stores"`
	Rollouts []v1alpha1.FleetRollout        `json:"rollouts"`
	Pools    []v1alpha1.TenantPool          `json:"pools"`
	Pods     []corev1.Pod                   `json:"pods"`
	Disks    []corev1.PersistentVolumeClaim `json:"disks"`
	err      error
}

func pointers[T any](objects []T) (all []any) {
	for i := range objects {
		all = append(all, &objects[i])
	}
	return all
}

func (f *fleet) cached(_ context.Context, kind client.Object) ([]any, error) {
	switch kind.(type) {
	case *v1alpha1.TenantCluster:
		return pointers(f.Tenants), f.err
	case *v1alpha1.DataStore:
		return pointers(f.Stores), f.err
	case *v1alpha1.TenantPool:
		return pointers(f.Pools), f.err
	case *corev1.Pod:
		return pointers(f.Pods), f.err
	case *corev1.PersistentVolumeClaim:
		return pointers(f.Disks), f.err
	default:
		return pointers(f.Rollouts), f.err
	}
}

func parse(t testing.TB, text string) *fleet {
	t.Helper()
	f := &fleet{}
	if err := yaml.UnmarshalStrict([]byte(text), f); err != nil {
		t.Fatal(err)
	}
	return f
}

func leading(f *fleet) *Collector {
	c := New(f.cached)
	c.leading.Store(true)
	return c
}

func scrape(t testing.TB, c *Collector) *httptest.ResponseRecorder {
	page := httptest.NewRecorder()
	promhttp.HandlerFor(prometheus.Gatherers{c}, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	return page
}

// samples returns those whose names have a prefix, without it, and without the labels of the tenant team/blue.
func samples(t testing.TB, c *Collector, prefix string) (found []string) {
	t.Helper()
	page := scrape(t, c)
	if page.Code != http.StatusOK {
		t.Fatal(page.Body)
	}
	shorten := strings.NewReplacer(`{namespace="team",tenant="blue"}`, "", `,namespace="team"`, "", `namespace="team",`, "", `,tenant="blue"`, "",
		`"`, "", "\n", "")
	for line := range strings.Lines(page.Body.String()) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			found = append(found, shorten.Replace(rest))
		}
	}
	return found
}

func expect(t *testing.T, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	measured = `nodes: {total: 3, ready: 2}, usage: {used: 1Ki, quota: 2Ki}`
	unseen   = "info{datastore=,target_version=v1.34.3,version=} 1"
	healthy  = `phase: Ready, version: v1.33.4, dataStore: {name: default}, ` + measured + `,
		conditions: [{type: DataStoreReady, status: "True", reason: Available}],
		certificates: {expiresAt: "1970-01-01T01:00:00Z", caExpiresAt: "1970-01-01T02:00:00Z"}, backup: {lastComplete: "1970-01-01T00:30:00Z"}`
)

func tenantOf(t testing.TB, spec, status string) *fleet {
	return parse(t, fmt.Sprintf("tenants: [{metadata: {namespace: team, name: blue}, spec: {%s}, status: {%s}}]", spec, strings.ReplaceAll(status, "\t", " ")))
}

func TestTenant(t *testing.T) {
	for name, c := range map[string]struct {
		spec, status string
		want         []string
	}{
		"one that the operator has not seen is only counted": {"version: 1.34.3", "", []string{unseen}},
		"a version that is no release makes no label":        {"version: latest", "", []string{"info{datastore=,target_version=,version=} 1"}},
		"a healthy one": {"version: v1.34.3", healthy, []string{
			"certificate_expiry_timestamp_seconds{certificate=ca} 7200",
			"certificate_expiry_timestamp_seconds{certificate=leaf} 3600",
			"certificate_lifetime_seconds 3.1536e+07",
			"condition{condition=DataStoreReady,reason=Available,status=True} 1",
			"info{datastore=default,target_version=v1.34.3,version=v1.33.4} 1",
			"last_backup_timestamp_seconds 1800",
			"nodes 3", "nodes_ready 2",
			"phase{phase=Ready} 1",
			"store_quota_bytes 2048", "store_used_bytes 1024",
		}},
		"a sleeping one has few conditions": {
			"version: v1.34.3", `phase: Sleeping, conditions: [{type: Ready, status: "False", reason: Sleeping}, {type: Joinable, status: Unknown, reason: X},
			{type: TunnelReady, status: "False", reason: Sleeping}, {type: BackupCurrent, status: "False", reason: Failed}]`,
			[]string{
				"condition{condition=BackupCurrent,reason=Failed,status=False} 1", "condition{condition=Ready,reason=Sleeping,status=False} 1",
				unseen, "phase{phase=Sleeping} 1",
			}},
		"no nodes is 0, unlike unknown nodes": {"version: v1.34.3", "nodes: {total: 0, ready: 0}", []string{unseen, "nodes 0", "nodes_ready 0"}},
		"usage is unknown while the store is down": {
			"version: v1.34.3", `usage: {used: 1Ki, quota: 2Ki}, conditions: [{type: DataStoreReady, status: "False", reason: DataStoreUnavailable}]`,
			[]string{"condition{condition=DataStoreReady,reason=DataStoreUnavailable,status=False} 1", unseen}},
		"a paused one is not measured, but its certificates still end": {
			"version: v1.34.3, certificates: {leafLifetime: 2h}",
			measured + `, certificates: {expiresAt: "1970-01-01T01:00:00Z"},
			conditions: [{type: DataStoreReady, status: "True", reason: Available}, {type: Paused, status: "True", reason: Paused}]`,
			[]string{
				"certificate_expiry_timestamp_seconds{certificate=leaf} 3600", "certificate_lifetime_seconds 7200",
				"condition{condition=Paused,reason=Paused,status=True} 1", unseen,
			}},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, c.want, samples(t, leading(tenantOf(t, c.spec, c.status)), "berth_tenant_"))
		})
	}
}

func TestHistory(t *testing.T) {
	const created = "create_duration_seconds 7"
	for name, c := range map[string]struct {
		// steps are Type@second, newest first.
		steps string
		want  []string
	}{
		"being created":          {"Creating@10", []string{"step_start_timestamp_seconds{step=Creating} 10"}},
		"created":                {"Created@17 Creating@10", []string{created}},
		"the last update counts": {"Updated@900 Updating@800 Updated@50 Updating@20 Created@17 Creating@10", []string{created, "update_duration_seconds 100"}},
		"an open one does not": {
			"Updating@800 Updated@50 Updating@20 Created@17 Creating@10", []string{
				created, "step_start_timestamp_seconds{step=Updating} 800", "update_duration_seconds 30",
			},
		},
		"superseded steps do not": {"Updated@90 Updating@80 Updating@20 Creating@10", []string{"update_duration_seconds 10"}},
		"a clock that went back":  {"Created@8 Creating@10", []string{"create_duration_seconds 0"}},
		"being deleted":           {"Deleting@30 Created@17 Creating@10", []string{created, "step_start_timestamp_seconds{step=Deleting} 30"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := tenantOf(t, "version: v1.34.3", "")
			for step := range strings.FieldsSeq(c.steps) {
				var entry v1alpha1.HistoryEntry
				var second int64
				if _, err := fmt.Sscan(strings.Replace(step, "@", " ", 1), &entry.Type, &second); err != nil {
					t.Fatal(err)
				}
				entry.Time = metav1.Unix(second, 0)
				f.Tenants[0].Status.History = append(f.Tenants[0].Status.History, entry)
			}
			expect(t, c.want, slices.DeleteFunc(samples(t, leading(f), "berth_tenant_"), func(s string) bool { return s == unseen }))
		})
	}
}

func TestStore(t *testing.T) {
	for name, c := range map[string]struct {
		conditions string
		want       []string
	}{
		"not seen": {"", nil},
		"full": {`{type: SpaceAvailable, status: "False", reason: StoreFull}`, []string{
			"condition{condition=SpaceAvailable,datastore=a,reason=StoreFull,status=False} 1",
			"limit_bytes{datastore=a} 4096", "size_bytes{datastore=a} 2048", "tenants{datastore=a} 2", "used_bytes{datastore=a} 1024"}},
		"down": {`{type: SpaceAvailable, status: Unknown, reason: DataStoreUnavailable}`, []string{
			"condition{condition=SpaceAvailable,datastore=a,reason=DataStoreUnavailable,status=Unknown} 1", "tenants{datastore=a} 2"}},
		"paused": {`{type: Paused, status: "True", reason: Paused}`, []string{"condition{condition=Paused,datastore=a,reason=Paused,status=True} 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := parse(t, "stores: [{metadata: {name: a}, status: {tenants: 2, size: 2Ki, sizeInUse: 1Ki, limit: 4Ki, conditions: ["+c.conditions+"]}}]")
			expect(t, c.want, samples(t, leading(f), "berth_datastore_"))
		})
	}
}

func TestRollout(t *testing.T) {
	for status, want := range map[string][]string{
		"": {"info{rollout=a,version=,wave=} 1"},
		"phase: Halted, wave: canary, target: {version: v1.34.3}, counts: {total: 15, pending: 1, updating: 2, soaking: 3, done: 4, failed: 5}": {
			"info{rollout=a,version=v1.34.3,wave=canary} 1", "phase{phase=Halted,rollout=a} 1",
			"tenants{rollout=a,state=Done} 4", "tenants{rollout=a,state=Failed} 5", "tenants{rollout=a,state=Pending} 1",
			"tenants{rollout=a,state=Skipped} 0", "tenants{rollout=a,state=Soaking} 3", "tenants{rollout=a,state=Updating} 2",
		},
	} {
		expect(t, want, samples(t, leading(parse(t, "rollouts: [{metadata: {name: a}, status: {"+status+"}}]")), "berth_rollout_"))
	}
}

func TestOnlyTheLeaderReportsOnWhatExists(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, build := tenantOf(t, "version: v1.34.3", ""), "build_info{version="+project.Build().Version+"} 1"
		c := New(f.cached)
		expect(t, []string{build, "leader 0"}, samples(t, c, "berth_"))

		ctx, resign := context.WithCancel(t.Context())
		go func() { _ = c.Start(ctx) }()
		synctest.Wait()
		expect(t, []string{build, "leader 1", "tenant_" + unseen}, samples(t, c, "berth_"))

		tenants := f.Tenants
		f.Tenants = nil
		expect(t, []string{build, "leader 1"}, samples(t, c, "berth_"))

		f.Tenants = tenants
		resign()
		synctest.Wait()
		expect(t, []string{build, "leader 0"}, samples(t, c, "berth_"))
	})
}

func TestAnUnreadableCacheFailsTheScrape(t *testing.T) {
	page := scrape(t, leading(&fleet{err: errors.New("not started")}))
	if page.Code != http.StatusInternalServerError || !strings.Contains(page.Body.String(), "not started") {
		t.Errorf("got %d %s", page.Code, page.Body)
	}
}

func withConditions(tenant v1alpha1.TenantCluster, count int) v1alpha1.TenantCluster {
	tenant = *tenant.DeepCopy()
	for i := len(tenant.Status.Conditions); i < count; i++ {
		tenant.Status.Conditions = append(tenant.Status.Conditions, metav1.Condition{Type: fmt.Sprint("Simulated", i), Status: "True", Reason: "Available"})
	}
	return tenant
}

func TestConditionsAreBounded(t *testing.T) {
	f := tenantOf(t, "", "")
	f.Tenants[0] = withConditions(f.Tenants[0], 500)
	if got := len(samples(t, leading(f), "berth_tenant_condition")); got != maxConditions {
		t.Errorf("got %d series, want %d", got, maxConditions)
	}
}

// BenchmarkScrape serves 1,000 simulated tenants of 18 conditions each.
func BenchmarkScrape(b *testing.B) {
	f, one := &fleet{}, withConditions(tenantOf(b, "version: v1.34.3", healthy).Tenants[0], 18)
	for i := range 1000 {
		one.Name = fmt.Sprint("tenant-", i)
		f.Tenants = append(f.Tenants, one)
	}
	c := leading(f)
	for b.Loop() {
		_, _ = io.Copy(io.Discard, scrape(b, c).Body)
	}
	b.ReportMetric(float64(len(samples(b, c, "berth_"))), "series")
}
