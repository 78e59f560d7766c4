package kubeconfig

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	certificatesv1 "k8s.io/api/certificates/v1"

	"berth.dev/berth/internal/nodeca/nodecatest"
	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

// signer is a tenant that certifies what has been approved.
type signer struct {
	api     *kubetest.Inside
	server  *kubetest.Server
	csr     certificatesv1.CertificateSigningRequest
	exists  bool
	refusal error
	// outcome, if set, answers an approval in place of signing.
	outcome func(*signer)
}

func newSigner(t *testing.T, outcome func(*signer)) *signer {
	t.Helper()
	s := &signer{outcome: outcome}
	s.api = kubetest.NewInside(t, kubetest.Routes{
		"POST " + requestsPath: func(r *http.Request) any {
			s.csr, s.exists = certificatesv1.CertificateSigningRequest{}, true
			return s.answer(json.NewDecoder(r.Body).Decode(&s.csr))
		},
		"PUT " + requestsPath + "/{name}/approval": func(r *http.Request) any { return s.answer(s.approve(r)) },
		"GET " + requestsPath + "/{name}":          func(*http.Request) any { return &s.csr },
		"DELETE " + requestsPath + "/{name}": func(r *http.Request) any {
			s.exists = r.PathValue("name") != s.csr.Name
			return "{}"
		},
	})
	s.server = kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready), s.api.Secret())
	return s
}

func (s *signer) answer(err error) any {
	if err != nil {
		return err
	}
	return &s.csr
}

func (s *signer) approve(r *http.Request) error {
	if err := json.NewDecoder(r.Body).Decode(&s.csr); err != nil {
		return err
	}
	if c := s.csr.Status.Conditions; len(c) != 1 || c[0].Type != certificatesv1.CertificateApproved || c[0].Status != "True" {
		return errors.New("not an approval")
	}
	if s.outcome != nil {
		s.outcome(s)
		return s.refusal
	}
	block, _ := pem.Decode(s.csr.Spec.Request)
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil {
		return err
	}
	template := &x509.Certificate{Subject: request.Subject, NotAfter: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	signed, err := x509.CreateCertificate(rand.Reader, template, s.api.Certificate(), request.PublicKey, s.api.TLS.Certificates[0].PrivateKey)
	s.csr.Status.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	return err
}

func TestIssue(t *testing.T) {
	type credential struct {
		Server, Authority, User, Curve, Signer string
		Groups                                 []string
		Seconds                                int32
		RequestLeft                            bool
	}
	for _, tc := range []struct {
		name    string
		args    []string
		groups  []string
		seconds int32
	}{
		{"defaults", nil, nil, 8 * 3600},
		{"groups", []string{"--group", " a ", "--group", "cn=b,dc=c", "--group", "a", "--ttl", "10m"}, []string{"a", "cn=b,dc=c"}, 600},
		{"the longest", []string{"--ttl", "720h"}, nil, 30 * 86400},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := newSigner(t, nil)
			result := s.server.Run(New, append([]string{"demo", "--user", " ann "}, tc.args...)...)
			s.api.Close()
			access, err := inside.Parse([]byte(result.Out))
			if err != nil {
				t.Fatal(err, result.Err)
			}
			pair, err := tls.X509KeyPair(access.Certificate, access.Key)
			if err != nil {
				t.Fatal(err)
			}
			want := credential{s.api.URL, string(s.api.Authority()), "ann", "P-256", "kubernetes.io/kube-apiserver-client", tc.groups, tc.seconds, false}
			got := credential{
				access.Server, string(access.Authority), pair.Leaf.Subject.CommonName, pair.Leaf.PublicKey.(*ecdsa.PublicKey).Params().Name,
				s.csr.Spec.SignerName, pair.Leaf.Subject.Organization, *s.csr.Spec.ExpirationSeconds, s.exists,
			}
			const note = "User \"ann\" has no rights until RBAC in the tenant gives some. The credential expires at 2030-01-01T12:00:00Z.\n"
			if diff := cmp.Diff(want, got) + cmp.Diff(note, result.Progress); diff != "" {
				t.Error(diff)
			}
			if strings.Contains(result.Out, "SERVER") || strings.Contains(result.Out, "absent") {
				t.Error("the kubeconfig holds more than the tenant's address and the keys")
			}
		})
	}
}

func TestIssueDuringARotationHandsOnBothCAs(t *testing.T) {
	s := newSigner(t, nil)
	s.api.NextCA = nodecatest.Bundle(nodecatest.NewCA())
	s.server.Put(s.api.Secret())
	result := s.server.Run(New, "demo", "--user", "ann")
	access, err := inside.Parse([]byte(result.Out))
	if diff := cmp.Diff(string(s.api.NextCA)+string(s.api.Authority()), string(access.Authority)); diff != "" || err != nil {
		t.Error(diff, err, result.Err)
	}
}

func TestIssueNeedsATenantThatIsAwake(t *testing.T) {
	got := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, kubetest.Hibernated)).Run(New, "demo", "--user", "ann")
	if diff := cmp.Diff(kubetest.Result{Err: `tenant "demo" is hibernated; wake it with: berth wake demo -n team`}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFailedRequestIsDeleted(t *testing.T) {
	for want, outcome := range map[string]func(*signer){
		"the tenant's API server answered 500: Internal error occurred: no": func(s *signer) { s.refusal = errors.New("no") },
		"the tenant marked the request Failed: Too odd.": func(s *signer) {
			s.csr.Status.Conditions = append(s.csr.Status.Conditions,
				certificatesv1.CertificateSigningRequestCondition{Type: certificatesv1.CertificateFailed, Message: "Too\nodd."})
		},
		"the tenant's answer is not a certificate for the new key": func(s *signer) {
			s.csr.Status.Certificate = s.api.Authority()
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := newSigner(t, outcome)
			got := s.server.Run(New, "demo", "--user", "ann")
			s.api.Close()
			if diff := cmp.Diff(kubetest.Result{Err: `cannot issue a credential for tenant "demo": ` + want}, got); diff != "" || s.exists {
				t.Error(diff, s.exists)
			}
		})
	}
}

func TestRefusedIdentities(t *testing.T) {
	for args, want := range map[string]string{
		"--group=a":                            "need --user",
		"--ttl=8h":                             "need --user",
		"--user=":                              "--user cannot be empty",
		"--user=ann|--group= ":                 "--group cannot be empty",
		"--user=a\x1bn":                        "cannot be printed",
		"--user=a\xffn":                        "cannot be printed",
		"--user=ann|--ttl=9m59s":               "--ttl must be from",
		"--user=ann|--ttl=720h1s":              "--ttl must be from",
		"--user=Berth:access:a":                "is reserved",
		"--user=ann|--group=berth:a":           "is reserved",
		"--user=system:node:a":                 "is reserved",
		"--user= Berth-Admin ":                 "is reserved",
		"--user=kube-apiserver-kubelet-client": "is reserved",
		"--user=ann|--group=a|--group=\tSYSTEM :masters": "is reserved",
		"--user=ann|--group=Kubeadm: cluster-admins":     "is reserved",
	} {
		t.Run(args, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready), secret(issued("ca", "", "")))
			if got := server.Run(New, strings.Split("demo|"+args, "|")...); got.Out != "" || !strings.Contains(got.Err, want) {
				t.Errorf("got %+v, want an error with %q", got, want)
			}
		})
	}
}

func TestMergeKeepsUsersApart(t *testing.T) {
	s := newSigner(t, nil)
	path := s.server.Kubeconfig()
	merge(t, s.server)
	admin := load(t, path).AuthInfos[merged]
	merge(t, s.server, "--user", "ann")
	merge(t, s.server, "--user", "ann")
	before := load(t, path)
	if diff := cmp.Diff([]string{"ann@" + merged, merged, "management"}, slices.Sorted(maps.Keys(before.Contexts))) +
		cmp.Diff(admin, before.AuthInfos[merged]); diff != "" {
		t.Error(diff)
	}
	for _, args := range []string{"--user ann --context-name ", "--user bob --context-name ann@", "--context-name ann@"} {
		got := s.server.Execute(t.Context(), New, strings.Fields("demo --merge "+args+merged)...)
		if diff := cmp.Diff(before, load(t, path)); diff != "" || !strings.Contains(got.Err, "already uses the name") {
			t.Errorf("%s: got %+v\n%s", args, got, diff)
		}
	}
}

const requestsPath = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
