package inside

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func connect(t *testing.T, server *kubetest.Inside) *Client {
	t.Helper()
	c, err := newClient(server.Kubeconfig(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func message(err error, server *kubetest.Inside) string {
	if err == nil {
		return ""
	}
	return strings.ReplaceAll(err.Error(), server.URL, "TENANT")
}

func TestAnswers(t *testing.T) {
	for _, tc := range []struct {
		name string
		body any
		want string
	}{
		{name: "an object", body: "{}"},
		{name: "not JSON", body: "<html>", want: "TENANT does not answer as a Kubernetes API server"},
		{name: "too long", body: strings.Repeat(" ", 999) + "{}", want: "the tenant's API server answered with more than 1000 bytes"},
		{name: "a redirect", body: http.RedirectHandler("/elsewhere", http.StatusFound), want: "the tenant's API server answered 302: Found"},
		{name: "a refusal stays text", body: errors.New("a\x1b\nb"), want: "the tenant's API server answered 500: Internal error occurred: a b"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewInside(t, kubetest.Routes{"GET /api/v1/nodes/object": func(*http.Request) any { return tc.body }})
			c := connect(t, server)
			c.limit = 1000
			_, err := c.CoreV1().Nodes().Get(t.Context(), "object", metav1.GetOptions{})
			if diff := cmp.Diff(tc.want, message(c.Explain(err), server)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBrokenKeysAreNotQuoted(t *testing.T) {
	good := kubetest.NewInside(t, nil).Kubeconfig()
	for field, want := range map[string]string{
		"certificate-authority-data": "its certificate authority is not a PEM certificate",
		"client-key-data":            "its client certificate and key are not a pair",
	} {
		broken := regexp.MustCompile(field+`: [^,]+`).ReplaceAll(good, []byte(field+": c2VjcmV0"))
		if _, err := newClient(broken, nil); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %q", field, err, want)
		}
	}
}

func TestAwaitEnds(t *testing.T) {
	server := kubetest.NewInside(t, kubetest.Routes{"GET /api/v1/nodes/object": func(*http.Request) any { return "{}" }})
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, tc := range []struct {
		ctx        context.Context
		path, want string
	}{
		{t.Context(), "object", "timed out after 0s waiting for it: check that the tenant's controller manager runs"},
		{t.Context(), "absent", "timed out after 0s waiting for it: the tenant's API server answered 404: Not Found"},
		{interrupted, "object", "interrupted"},
	} {
		c := connect(t, server)
		_, err := Await(tc.ctx, c, c.CoreV1().Nodes().Get, tc.path, "it", 0, func(*corev1.Node) bool { return false })
		if diff := cmp.Diff(tc.want, message(err, server)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheManagementProxyCarriesTenantRequests(t *testing.T) {
	tunnels := make(chan string, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}}).ServeHTTP(w, r)
			return
		}
		tunnels <- "https://" + r.Host
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(proxy.Close)
	server := kubetest.NewInside(t, nil)
	path := kubetest.NewServer(t, server.Secret()).Kubeconfig()
	config, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, bytes.Replace(config, []byte("{server:"), []byte("{proxy-url: '"+proxy.URL+"', server:"), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	cluster, err := kube.AddFlags(&cobra.Command{}).Connect()
	if err != nil {
		t.Fatal(err)
	}
	down := kubetest.Tenant(kubetest.Ready)
	down.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Message: "No pod runs."}}
	for advice, tenant := range map[string]*v1alpha1.TenantCluster{routeAdvice: kubetest.Tenant(kubetest.Ready), "it is not Ready: No pod runs.": down} {
		c, err := Connect(t.Context(), cluster, tenant)
		if err != nil {
			t.Fatal(err)
		}
		_, err = c.ServerVersion()
		if got := message(c.Explain(err), server); got != "cannot reach the tenant at TENANT: Bad Gateway; "+advice || <-tunnels != server.URL {
			t.Errorf("got %q", got)
		}
	}
}
