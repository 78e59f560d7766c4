//go:build e2e

package fleet_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
)

// viewerOf makes an account that may list Berth's kinds in one namespace. It returns its token and its binding.
func viewerOf(t *testing.T, cluster client.Client, namespace string) (string, *rbacv1.RoleBinding) {
	t.Helper()
	named := e2e.Named(namespace, "viewer")
	account, request := &corev1.ServiceAccount{ObjectMeta: named}, &authenticationv1.TokenRequest{}
	role := &rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"berth.dev"}, Resources: []string{"*"}, Verbs: []string{"list"}}}}
	binding := &rbacv1.RoleBinding{
		ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "viewer"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: "viewer"}},
	}
	e2e.Must(t, errors.Join(cluster.Create(t.Context(), account), cluster.Create(t.Context(), role), cluster.Create(t.Context(), binding),
		cluster.SubResource("token").Create(t.Context(), account, request)))
	return request.Status.Token, binding
}

// firstFrame asks as an authenticating proxy would. It returns the status, and the keys of all objects that the server sent.
func firstFrame(t *testing.T, web *http.Client, page, token string) (status int, keys []string, err error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, page+"events", nil)
	if err != nil {
		return 0, nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := web.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	line, err := bufio.NewReader(response.Body).ReadString('\n')
	var frame struct {
		Sections map[string]struct{ Put map[string]any }
	}
	err = errors.Join(err, json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &frame))
	for _, section := range frame.Sections {
		keys = slices.AppendSeq(keys, maps.Keys(section.Put))
	}
	slices.Sort(keys)
	return response.StatusCode, keys, err
}

func expectFrame(t *testing.T, web *http.Client, page, token string, wantStatus int, wantKeys ...string) {
	t.Helper()
	e2e.EventuallyWithin(t, pageTimeout, "the first frame", func() error {
		status, keys, err := firstFrame(t, web, page, token)
		return errors.Join(err, e2e.Same(wantStatus, status), e2e.Same(wantKeys, keys))
	})
}

// TestDashboardShared has a real API server review real tokens. The statuses are simulated.
func TestDashboardShared(t *testing.T) {
	server := startBareServer(t)
	server.store(t, simulatedSixty()...)
	shop, binding := viewerOf(t, server, "shop")
	ci, _ := viewerOf(t, server, "ci")
	server.awaitRight(t, "system:serviceaccount:ci:viewer", "ci")
	run := server.dashboard(t, "-A", "--shared")

	// The certificate is self-signed, and the server is this test's own.
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	expectFrame(t, web, run.url, "", http.StatusUnauthorized)
	expectFrame(t, web, run.url, "no-token", http.StatusUnauthorized)
	expectFrame(t, web, run.url, shop, http.StatusOK, "shop/checkout", "shop/old-kept", "shop/preview", "shop/search")
	expectFrame(t, web, run.url, ci, http.StatusOK, "ci/archive-kept", "ci/review", "ci/runners", "ci/runners-a", "ci/runners-b")

	tab := openTab(t, run.url)
	signIn := func(token string) {
		tab.await("h2", "Sign in")
		e2e.Must(t, e2e.Same("token", evaluateIn[string](tab, `document.activeElement.id`)))
		evaluateIn[bool](tab, `document.getElementById("token").value = %q, true`, token)
		tab.thenLoads(chromedp.KeyEvent(kb.Enter))
	}
	signIn("no-token")
	tab.awaitMention("#sign-in-error", "does not accept the token")
	tab.screenshot("sign-in")
	signIn(ci)
	tab.await(tenantCells, "ci/runners-a", "ci/review", "ci/runners-b")
	tab.thenLoads(chromedp.Click(chromedp.CSS("#sign-out")))
	signIn(shop)
	tab.await(tenantCells, "shop/checkout", "shop/search", "shop/preview")
	tab.await("#scope", "what system:serviceaccount:shop:viewer may list")
	tab.await("#count", "3")
	tab.await("#stores li", "You may not list and watch DataStores, so none is shown.")
	tab.await("#rollouts li", "You may not list and watch FleetRollouts, so none is shown.")
	tab.screenshot("shared")
	e2e.Must(t, e2e.Same([]any{run.url, "", 0.0}, evaluateIn[[]any](tab, `[location.href, document.cookie, localStorage.length]`)))

	t.Log("An open page loses what its viewer may no longer list.")
	e2e.Must(t, server.Delete(t.Context(), binding))
	tab.await("#more", "There is no tenant that system:serviceaccount:shop:viewer may list.")
	if log := run.stop(); strings.Contains(log, shop) || strings.Contains(log, ci) {
		t.Error("the log has a token")
	}
}

// TestDashboardOfTheChart runs the chart's pod, with its own account and a certificate from a Secret.
func TestDashboardOfTheChart(t *testing.T) {
	const host = "fleet.example.com"
	certificate, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	secret := &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, "page"), Data: map[string][]byte{"tls.crt": certificate, "tls.key": key}}
	e2e.Must(t, errors.Join(err, e2e.Management.Create(t.Context(), secret)))
	defer func() {
		e2e.Must(t, errors.Join(e2e.UpgradeChart("--reuse-values", "--set", "dashboard.enabled=false"), e2e.Management.Delete(t.Context(), secret)))
	}()
	e2e.Must(t, e2e.UpgradeChart("--reuse-values", "--timeout", "90s", "--set", "dashboard.enabled=true,dashboard.tlsSecretName=page"))

	tokens := map[string]string{}
	for _, name := range []string{"page-a", "page-b"} {
		namespace := e2e.Namespace(t, name)
		tokens[name], _ = viewerOf(t, e2e.Management, namespace)
		// Without its template the tenant starts no pod.
		e2e.Apply(t, "{apiVersion: berth.dev/v1alpha1, kind: TenantCluster, metadata: {namespace: %s, name: own}, spec: {templateName: absent}}", namespace)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: host}}}
	service := e2e.Get(t, &corev1.Service{ObjectMeta: e2e.Named(e2e.System, "berth-dashboard")})
	page := "https://" + net.JoinHostPort(service.Spec.ClusterIP, "443") + "/"
	expectFrame(t, web, page, "", http.StatusUnauthorized)
	for namespace, token := range tokens {
		expectFrame(t, web, page, token, http.StatusOK, namespace+"/own")
	}
	if log := e2e.Kubectl(t, "logs", "-n", e2e.System, "deployment/berth-dashboard"); strings.Contains(log, "Warning") {
		t.Errorf("the page's account lacks a right:\n%s", log)
	}
}
