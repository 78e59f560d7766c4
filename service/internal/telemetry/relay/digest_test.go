package relay

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/apimachinery/pkg/types"
)

// maxSeries is the most that one pod can have, as docs/reference/metrics.md gives it.
const maxSeries = 48

var blue = types.NamespacedName{Namespace: "team", Name: "blue"}

// samples returns a scrape without the prefix that every name must have, and without quotes.
func samples(t testing.TB, collector prometheus.Collector) (found []string) {
	t.Helper()
	registry, page := prometheus.NewRegistry(), httptest.NewRecorder()
	registry.MustRegister(collector)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	for line := range strings.Lines(page.Body.String()) {
		if rest, ok := strings.CutPrefix(line, "berth_apiserver_"); ok {
			found = append(found, strings.NewReplacer(`"`, "", "\n", "").Replace(rest))
		} else if !strings.HasPrefix(line, "#") {
			t.Fatalf("the scrape has %q", line)
		}
	}
	return found
}

// digestOf returns the samples that a page gives, without the labels that each must have.
func digestOf(t testing.TB, page string) []string {
	t.Helper()
	d := &digest{}
	if err := d.add(strings.NewReader(page)); err != nil {
		t.Fatal(err)
	}
	found := samples(t, prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) { d.collect(metrics, target{tenant: blue, name: "a"}) }))
	const own = "namespace=team,pod=a,tenant=blue"
	for i, line := range found {
		if !strings.Contains(line, own) {
			t.Fatalf("%q is not the pod's", line)
		}
		found[i] = strings.NewReplacer("{"+own+"}", "", ","+own, "", own+",", "").Replace(line)
	}
	return found
}

func expect(t *testing.T, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var digestCases = map[string]struct {
	page string
	// want leaves out up, and the counts of requests that are 0.
	want []string
}{
	"what a page lacks is absent": {page: "# HELP apiserver_request_total Requests.\n\n"},
	"requests are summed by kind and class": {`
apiserver_request_total{code="200",resource="pods",verb="GET"} 1
apiserver_request_total{code="200",resource="nodes",verb="LIST"} 2
apiserver_request_total{code="201",verb="POST"} 4 1700000000000
apiserver_request_total{code="409",verb="APPLY"} 8
apiserver_request_total{code="429",verb="PUT"} 16
apiserver_request_total{code="504",verb="GET",} 32
apiserver_request_total{code="0",verb="WATCH"} 64
`, []string{
		"requests_total{code=2xx,kind=read} 3", "requests_total{code=2xx,kind=write} 4", "requests_total{code=429,kind=write} 16",
		"requests_total{code=4xx,kind=write} 8", "requests_total{code=5xx,kind=read} 32", "requests_total{code=other,kind=stream} 64"}},
	"durations keep a few buckets, and leave out watches": {`
apiserver_request_duration_seconds_bucket{verb="GET",le="0.05"} 1
apiserver_request_duration_seconds_bucket{verb="GET",le="0.1"} 2
apiserver_request_duration_seconds_bucket{verb="LIST",le="0.1"} 3
apiserver_request_duration_seconds_bucket{verb="GET",le="1.0"} 6
apiserver_request_duration_seconds_bucket{verb="GET",le="+Inf"} 7
apiserver_request_duration_seconds_sum{verb="GET"} 2.5
apiserver_request_duration_seconds_count{verb="GET"} 7
apiserver_request_duration_seconds_count{verb="WATCH"} 100
etcd_request_duration_seconds_bucket{operation="get",le="4"} 9
etcd_request_duration_seconds_count{operation="get"} 3
`, []string{
		"request_duration_seconds_bucket{kind=read,le=0.1} 5", "request_duration_seconds_bucket{kind=read,le=1} 6",
		"request_duration_seconds_bucket{kind=read,le=+Inf} 7", "request_duration_seconds_sum{kind=read} 2.5", "request_duration_seconds_count{kind=read} 7",
		"store_request_duration_seconds_bucket{le=4} 3", "store_request_duration_seconds_bucket{le=+Inf} 3",
		"store_request_duration_seconds_sum 0", "store_request_duration_seconds_count 3"}},
	"gauges": {`
apiserver_current_inflight_requests{request_kind="mutating"} 1
apiserver_current_inflight_requests{request_kind="readOnly"} 2
apiserver_storage_objects{resource="pods"} 3
apiserver_storage_objects{resource="unreadable"} -1
process_cpu_seconds_total 4.5
process_resident_memory_bytes 6e+03
`, []string{"cpu_seconds_total 4.5", "inflight_requests{kind=read} 2", "inflight_requests{kind=write} 1", "memory_bytes 6000", "objects 3"}},
	"objects under both names count once": {"apiserver_storage_objects 3\napiserver_resource_objects 3\n", []string{"objects 3"}},
	"a page cannot name a series or a tenant": {`
berth_leader 0
berth_apiserver_up{namespace="other",tenant="green"} 0
apiserver_resource_objects{namespace="other",tenant="green",pod="b"} 1
`, []string{"objects 1"}},
	"a label's value cannot pose as a label": {
		`apiserver_request_total{code="200",verb="GET",resource="\\\",code=\"500\"} 9 \\"} 1` + "\n", []string{"requests_total{code=2xx,kind=read} 1"}},
	"what is no count is passed over": {page: `
apiserver_resource_objects NaN
apiserver_resource_objects +Inf
apiserver_resource_objects 1e300
apiserver_resource_objects many
apiserver_resource_objects{a="b 1
apiserver_resource_objects{a} 1
apiserver_resource_objects 12`},
	"all of a long line is passed over": {
		strings.Repeat("x", 2*maxLineBytes) + "apiserver_resource_objects 1\napiserver_resource_objects 2\n", []string{"objects 2"}},
}

func TestDigest(t *testing.T) {
	for name, c := range digestCases {
		t.Run(name, func(t *testing.T) {
			got := slices.DeleteFunc(digestOf(t, c.page), func(s string) bool { return strings.HasPrefix(s, "requests_total") && strings.HasSuffix(s, " 0") })
			expect(t, append(c.want, "up 1"), got)
		})
	}
}

// simulatedPage has every metric that is read, for each of many resources.
func simulatedPage(resources int) string {
	var page strings.Builder
	for i := range resources {
		for _, verb := range []string{"GET", "PUT"} {
			labels := fmt.Sprintf(`component="apiserver",dry_run="",group="example.com",resource="kind%d",scope="namespace",subresource="",verb=%q,version="v1"`,
				i, verb)
			for _, name := range []string{"apiserver_request_duration_seconds", "etcd_request_duration_seconds", "apiserver_response_sizes"} {
				for _, bound := range strings.Fields("0.005 0.025 0.05 0.1 0.2 0.4 0.6 0.8 1 1.25 1.5 2 3 4 5 6 8 10 15 20 30 45 60 +Inf") {
					fmt.Fprintf(&page, "%s_bucket{%s,le=%q} 5\n", name, labels, bound)
				}
				fmt.Fprintf(&page, "%[1]s_sum{%[2]s} 0.01\n%[1]s_count{%[2]s} 5\n", name, labels)
			}
			fmt.Fprintf(&page, "apiserver_request_total{code=\"%d\",%s} 5\n", i, labels)
		}
	}
	return page.String() + digestCases["gauges"].page
}

func TestSeriesAreBounded(t *testing.T) {
	if got := len(digestOf(t, simulatedPage(600))); got != maxSeries {
		t.Errorf("got %d series, want %d", got, maxSeries)
	}
}

func FuzzDigest(f *testing.F) {
	for _, c := range digestCases {
		f.Add(c.page)
	}
	f.Fuzz(func(t *testing.T, page string) {
		if got := digestOf(t, page); len(got) > maxSeries {
			t.Errorf("got %d series", len(got))
		}
	})
}

func BenchmarkDigest(b *testing.B) {
	page := simulatedPage(80)
	b.SetBytes(int64(len(page)))
	b.ReportAllocs()
	for b.Loop() {
		if err := new(digest).add(strings.NewReader(page)); err != nil {
			b.Fatal(err)
		}
	}
}
