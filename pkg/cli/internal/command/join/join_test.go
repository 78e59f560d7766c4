package join

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"berth.dev/berth/internal/bootstraptoken"
	"berth.dev/berth/internal/nodeca/nodecatest"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

type edit = func(*v1alpha1.TenantCluster)

var joinable = kubetest.Condition(v1alpha1.ConditionJoinable, metav1.ConditionTrue, "")

func host(name string) edit {
	return func(t *v1alpha1.TenantCluster) { t.Status.Endpoint.Host = name }
}

// signer is a tenant that signs a token only at the second look, as a real one takes a moment.
type signer struct {
	secret  corev1.Secret
	looks   int
	deleted string
}

func (s *signer) routes() kubetest.Routes {
	return kubetest.Routes{
		"POST " + secretsPath: func(r *http.Request) any {
			if err := json.NewDecoder(r.Body).Decode(&s.secret); err != nil {
				return err
			}
			return &s.secret
		},
		"GET " + clusterInfoPath: func(*http.Request) any {
			info := corev1.ConfigMap{Data: map[string]string{"jws-kubeconfig-other1": "signed"}}
			if s.looks++; s.looks > 1 {
				info.Data["jws-kubeconfig-"+s.secret.StringData["token-id"]] = "signed"
			}
			return info
		},
		"DELETE " + secretsPath + "/{name}": func(r *http.Request) any {
			s.deleted = r.PathValue("name")
			return "{}"
		},
	}
}

func TestLine(t *testing.T) {
	for _, tc := range []struct {
		name              string
		edit              edit
		address, progress string
	}{
		{"a name", joinable, "api.example.com:30443", ""},
		{"IPv6", host("2001:db8::1"), "'[2001:db8::1]:30443'", ""},
		{
			"a node's address", kubetest.Reason(v1alpha1.ConditionJoinable, metav1.ConditionTrue, v1alpha1.ReasonNodeAddress, "It may go."),
			"api.example.com:30443", "Warning: It may go.\n",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var tenant signer
			api := kubetest.NewInside(t, tenant.routes())
			got := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, joinable, tc.edit), api.Secret()).Run(New, "demo", "--ttl", "24h")
			api.Close()

			token := tenant.secret.StringData["token-id"] + "." + tenant.secret.StringData["token-secret"]
			key, err := x509.MarshalPKIXPublicKey(api.Certificate().PublicKey)
			if err != nil {
				t.Fatal(err)
			}
			line := fmt.Sprintf("kubeadm join %s --token %s --discovery-token-ca-cert-hash sha256:%x\n", tc.address, token, sha256.Sum256(key))
			if diff := cmp.Diff(kubetest.Result{Out: line, Progress: tc.progress}, got); diff != "" {
				t.Error(diff)
			}
			if !regexp.MustCompile(`^[a-z0-9]{6}\.[a-z0-9]{16}$`).MatchString(token) || tenant.looks != 2 || tenant.deleted != "" {
				t.Errorf("token %q after %d looks, with %q deleted", token, tenant.looks, tenant.deleted)
			}
		})
	}
}

func TestARotationPinsBothCAs(t *testing.T) {
	api := kubetest.NewInside(t, new(signer).routes())
	api.NextCA = nodecatest.Bundle(nodecatest.NewCA())
	next, err := cert.ParseCertsPEM(api.NextCA)
	if err != nil {
		t.Fatal(err)
	}
	got := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, joinable), api.Secret()).Run(New, "demo")
	want := fmt.Sprintf(" --discovery-token-ca-cert-hash sha256:%x --discovery-token-ca-cert-hash sha256:%x\n",
		sha256.Sum256(next[0].RawSubjectPublicKeyInfo), sha256.Sum256(api.Certificate().RawSubjectPublicKeyInfo))
	if !strings.HasSuffix(got.Out, want) {
		t.Errorf("got %+v, want it to end with %q", got, want)
	}
}

func TestSecret(t *testing.T) {
	got := bootstraptoken.Token{ID: "abcdef", Secret: "0123456789abcdef",
		Expires: time.Date(2030, 1, 1, 13, 0, 0, 0, time.FixedZone("", 3600))}.Object("Made by berth join-command.")
	want := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: "bootstrap-token-abcdef", Namespace: "kube-system"},
		Type:       "bootstrap.kubernetes.io/token",
		StringData: map[string]string{
			"description": "Made by berth join-command.", "token-id": "abcdef", "token-secret": "0123456789abcdef",
			"expiration": "2030-01-01T12:00:00Z", "usage-bootstrap-authentication": "true", "usage-bootstrap-signing": "true",
			"auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	const help, next = "\nRun 'berth join-command --help' for usage", "\nSee more with: berth describe demo -n team"
	for _, tc := range []struct {
		name, ttl string
		edit      edit
		want      string
	}{
		{"no expiry", "0", joinable, "--ttl must be more than 0 and at most 24h, not 0s" + help},
		{"negative", "-1h", joinable, "--ttl must be more than 0 and at most 24h, not -1h0m0s" + help},
		{"too long", "24h1s", joinable, "--ttl must be more than 0 and at most 24h, not 24h0m1s" + help},
		{"not ready", "1h", kubetest.Phase(v1alpha1.TenantProvisioning, "1 of 5"), `tenant "demo" is not Ready: 1 of 5` + next},
		{"hibernated", "1h", kubetest.Hibernated, `tenant "demo" is hibernated; wake it with: berth wake demo -n team`},
		{"waking", "1h", kubetest.Phase(v1alpha1.TenantHibernated, ""), `tenant "demo" is still waking; wait for it with: berth wake demo -n team`},
		{
			"restoring", "1h", kubetest.Phase(v1alpha1.TenantRestoring, ""),
			`tenant "demo" is being restored; try again once it is Ready. Follow it with: berth get demo -n team -w`,
		},
		{"deleted", "1h", func(t *v1alpha1.TenantCluster) { t.DeletionTimestamp = new(metav1.Now()) }, `tenant "demo" is being deleted` + next},
		{
			"not joinable", "1h", kubetest.Condition(v1alpha1.ConditionJoinable, metav1.ConditionFalse, "No way in."),
			`no machine can join tenant "demo": No way in.` + next,
		},
		{"a flag for a host", "1h", host("--config=a"), `tenant "demo" advertises host "--config=a" and port 30443, which is not an address` + next},
		{"two lines for a host", "1h", host("a\nb"), `tenant "demo" advertises host "a\nb" and port 30443, which is not an address` + next},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, joinable, tc.edit)).Run(New, "demo", "--ttl="+tc.ttl)
			if diff := cmp.Diff(kubetest.Result{Err: tc.want}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnInterruptTakesTheTokenBack(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var tenant signer
	routes := tenant.routes()
	routes["GET "+clusterInfoPath] = func(*http.Request) any {
		interrupt()
		return "{}"
	}
	api := kubetest.NewInside(t, routes)
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, joinable), api.Secret())
	server.Kubeconfig()
	got := server.Execute(ctx, New, "demo")
	api.Close()
	if diff := cmp.Diff(kubetest.Result{Err: `cannot make a token for tenant "demo": interrupted`}, got) +
		cmp.Diff(tenant.secret.Name, tenant.deleted); diff != "" {
		t.Error(diff)
	}
}

func TestARefusalDoesNotShowTheToken(t *testing.T) {
	api := kubetest.NewInside(t, kubetest.Routes{"POST " + secretsPath: func(r *http.Request) any {
		var secret corev1.Secret
		if err := json.NewDecoder(r.Body).Decode(&secret); err != nil {
			return err
		}
		encoded, _ := json.Marshal([]byte(secret.StringData["token-secret"]))
		return fmt.Errorf("denied %s and %s", secret.StringData["token-secret"], encoded)
	}})
	got := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, joinable), api.Secret()).Run(New, "demo")
	if got.Out != "" || !strings.HasSuffix(got.Err, `denied <hidden> and "<hidden>"`) {
		t.Errorf("got %+v", got)
	}
}

const (
	secretsPath     = "/api/v1/namespaces/kube-system/secrets"
	clusterInfoPath = "/api/v1/namespaces/kube-public/configmaps/cluster-info"
)
