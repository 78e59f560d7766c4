package certificates

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"regexp"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func certificate(w *tt.World, pass tt.Pass, name string) *x509.Certificate {
	pair := pass.Record.Keys.Pair(name)
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	w.Must(err)
	return parsed.Leaf
}

func TestServingCertificateHasEveryName(t *testing.T) {
	w := tt.NewWorld(t)
	ensure := ensureCreated(w)
	w.Tenant.Spec = tt.FullSpec()
	w.Addressed()
	w.Tenant.Status.Endpoint.Host, w.Tenant.Status.Endpoint.PreviousHosts = "2001:db8::1", []string{"192.0.2.1"}
	w.Adjust = func(cc *controllercontext.Context) { cc.WantedHost = "next.example.com" }

	serving := certificate(w, w.Call(ensure), key.APIServer)
	testenv.Equal(t, "addresses", "[10.64.0.1 127.0.0.1 192.0.2.1 2001:db8::1 2001:db8::2 ::1 fd00:20::1]", fmt.Sprint(serving.IPAddresses))
	testenv.Equal(t, "names", []string{
		"*.example.org", "demo-" + tt.ID + ".team.svc",
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.tenant.example",
		"localhost", "next.example.com",
	}, serving.DNSNames)
	testenv.Equal(t, "writes of a second pass", nil, w.Call(ensure).Result.Writes)
}

// A client certificate is a grant of rights, so each subject and issuer is spelt out.
func TestLeavesHaveTheirSubjectAndIssuer(t *testing.T) {
	w := tt.NewWorld(t)
	w.Placed()
	w.Hold(v1alpha1.ConditionDataStoreReady)
	pass := w.Call(ensureCreated(w))

	ca := " by berth-" + tt.ID
	got := map[string]string{}
	for _, l := range leaves(pass.Context, pass.Record) {
		issued := certificate(w, pass, l.name)
		got[l.name] = issued.Subject.String() + " by " + regexp.MustCompile(`-clients-.*`).ReplaceAllString(issued.Issuer.CommonName, "-clients")
	}
	testenv.Equal(t, "leaves", map[string]string{
		"admin":                    "CN=berth-admin,O=system:masters" + ca + "-clients",
		"operator":                 "CN=berth-operator,O=system:masters" + ca,
		"apiserver":                "CN=kube-apiserver" + ca,
		"store-client":             "CN=berth-tenant-" + tt.ID + " by simulated-proxies",
		"apiserver-kubelet-client": "CN=kube-apiserver-kubelet-client" + ca,
		"controller-manager":       "CN=system:kube-controller-manager" + ca,
		"front-proxy-client":       "CN=front-proxy-client" + ca + "-front-proxy",
		"scheduler":                "CN=system:kube-scheduler" + ca,
		"tunnel-reviewer":          "CN=berth-tunnel" + ca,
		"tunnel-client":            "CN=tunnel-client" + ca + "-tunnel",
		"tunnel-server":            "CN=tunnel-server" + ca + "-tunnel",
	}, got)
}
