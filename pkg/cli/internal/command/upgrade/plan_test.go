package upgrade

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const quiet = "# TYPE apiserver_request_total counter\napiserver_request_total{code=\"200\"} 7\n"

func requested(group, resource, removed string) string {
	return fmt.Sprintf("%s{group=%q,removed_release=%q,resource=%q,subresource=\"\",version=\"v1beta1\"} 1\n", deprecatedSeries, group, removed, resource)
}

func nodePage(name, version, next string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"NodeList","metadata":{"continue":%q},`+
		`"items":[{"metadata":{"name":%q},"status":{"nodeInfo":{"kubeletVersion":%q}}}]}`,
		next, name, version)
}

func TestPlan(t *testing.T) {
	const (
		title   = "Steps of tenant \"demo\" from v1.32.3 to v1.34.3:\n"
		free    = title + "  1. v1.33.5: no kubelet blocks it\n  2. v1.34.3: no kubelet blocks it\n"
		unknown = title + "  1. v1.33.5: it is unknown whether a kubelet blocks it\n  2. v1.34.3: it is unknown whether a kubelet blocks it\n"
		apis    = "\nAPIs in use that v1.34.3 no longer serves:\n"
		caveat  = "This covers only requests seen by the API server that answered, since it started.\n"
	)
	fresh := map[string]string{"": nodePage("a", "v1.31.0", "")}
	for _, tc := range []struct {
		name    string
		pages   map[string]string
		metrics string
		want    kubetest.Result
	}{
		{"clear", fresh, quiet, kubetest.Result{Out: free + apis + "  none seen\n" + caveat}},
		{"a removed API", fresh, requested("example.com", "things", "1.34"), kubetest.Result{
			Out: free + apis + "  example.com/v1beta1 things, removed in v1.34\n" + caveat,
		}},
		{"blocked from the second page", map[string]string{"": nodePage("a", "v1.32.3", "b&c"), "b&c": nodePage("b\nb", "v1.30.4", "")}, quiet, kubetest.Result{
			Out: title + "  1. v1.33.5: no kubelet blocks it\n  2. v1.34.3: blocked by kubelets older than v1.31\n       b b (v1.30.4)\n" + apis +
				"  none seen\n" + caveat,
			Err: `tenant "demo" would wait before v1.34.3; upgrade or remove the nodes that block it`,
		}},
		{"no metrics", fresh, "<html>", kubetest.Result{
			Out: free + apis + "  unknown\n", Err: "the plan is incomplete: the tenant's /metrics holds no series of an API server",
		}},
		{"no list", map[string]string{"": "{}"}, quiet, kubetest.Result{
			Out: unknown + apis + "  none seen\n" + caveat, Err: "the plan is incomplete: the tenant's answer is not a list of Nodes",
		}},
		{"an endless list", map[string]string{"": nodePage("a", "", "x"), "x": nodePage("a", "", "x")}, quiet, kubetest.Result{
			Out: unknown + apis + "  none seen\n" + caveat, Err: "the plan is incomplete: the tenant's list of Nodes has not ended after 40 pages",
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			api := kubetest.NewInside(t, kubetest.Routes{
				"GET /api/v1/nodes": func(r *http.Request) any { return tc.pages[r.URL.Query().Get("continue")] },
				"GET /metrics":      func(*http.Request) any { return tc.metrics },
			})
			server := kubetest.NewServer(t, old(), api.Secret())
			before := server.Tenant()
			got := server.Run(New, "demo", "--version", "v1.34.3", "--plan")
			if diff := cmp.Diff(tc.want, got) + cmp.Diff(before, server.Tenant()); diff != "" {
				t.Error(diff)
			}
		})
	}

	down := kubetest.NewInside(t, nil)
	for cause, server := range map[string]*kubetest.Server{
		"cannot reach the tenant": kubetest.NewServer(t, old(), down.Secret()),
		"is missing":              kubetest.NewServer(t, old()),
	} {
		t.Run(cause, func(t *testing.T) {
			down.Close()
			got := server.Run(New, "demo", "--version", "v1.34.3", "--plan")
			if diff := cmp.Diff(unknown+apis+"  unknown\n", got.Out); diff != "" || strings.Count(got.Err, cause) != 1 {
				t.Error(diff, got.Err)
			}
		})
	}
}

func TestParseRemovals(t *testing.T) {
	for _, tc := range []struct {
		name, metrics string
		want          []removal
		fails         bool
	}{
		{
			name:    "later or never",
			metrics: requested("a", "later", "1.35") + requested("a", "far", "1.100") + requested("a", "next", "2.0") + requested("", "endpoints", ""),
		},
		{
			name: "in order, each once", metrics: requested("b", "x", "1.34") + requested("", "y", "1.9") + requested("b", "x", "1.34"),
			want: []removal{{"v1beta1", "y", "1.9"}, {"b/v1beta1", "x", "1.34"}},
		},
		{
			name:    "a subresource, a timestamp and CRLF",
			metrics: deprecatedSeries + `{version="v1",resource="x",subresource="status",removed_release="1.33",} 1e0 17` + "\r\n",
			want:    []removal{{"v1", "x/status", "1.33"}},
		},
		{name: "a value that looks like labels", metrics: requested("a", `x",removed_release="1.33"} 1`, "1.40")},
		{name: "zero", metrics: strings.Replace(requested("a", "x", "1.33"), "} 1", "} 0", 1)},
		{name: "comments and longer names", metrics: "# HELP " + deprecatedSeries + " Text.\n" + deprecatedSeries + "_total{removed_release=\"1.33\"} 1\n"},
		{name: "cut short", metrics: quiet + deprecatedSeries + `{group="a`, fails: true},
		{name: "no number", metrics: deprecatedSeries + `{group="a"} many`, fails: true},
		{name: "empty", fails: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := parseRemovals(tc.metrics, "v1.34.0")
			if diff := cmp.Diff(tc.want, got, cmp.AllowUnexported(removal{})); diff != "" || (err != nil) != tc.fails {
				t.Error(diff, err)
			}
		})
	}
}
