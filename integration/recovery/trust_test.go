//go:build e2e

package recovery_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestTrust has the rules of trust that only running pods can show.
func TestTrust(t *testing.T) {
	tenant := e2e.Create(t, e2e.Namespace(t, "trust-"+rand.String(5)), "blue", onStore("default"))
	tenant.AwaitSettled(t)

	t.Run("its store certificate cannot speak as a member", func(t *testing.T) {
		store := e2e.AwaitStore(t, "default", "Ready=True/Available")
		member := e2e.Pods(t, e2e.System, e2e.Members(store))[0]
		memberFiles := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, member.OwnerReferences[0].Name+"-tls")}).Data
		askAsPeer := func(files map[string][]byte, pair string) error {
			certificate, err := tls.X509KeyPair(files[pair+".crt"], files[pair+".key"])
			e2e.Must(t, err)
			config := &tls.Config{
				RootCAs:    x509.NewCertPool(),
				ServerName: fmt.Sprintf("%s.%s.%s.svc", member.Name, member.Spec.Subdomain, e2e.System),
				// Left to itself, Go withholds a certificate of a CA that the server does not ask for.
				GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil },
			}
			config.RootCAs.AppendCertsFromPEM(memberFiles["peer-ca.crt"])
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+member.Status.PodIP+":2380/members", nil)
			e2e.Must(t, err)
			response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
			if err != nil {
				return err
			}
			return errors.Join(response.Body.Close(), e2e.Same(http.StatusOK, response.StatusCode))
		}
		e2e.Must(t, askAsPeer(memberFiles, "peer"))
		tenantFiles := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Service(t).Name+"-pki")}).Data
		err := askAsPeer(tenantFiles, "store-client")
		if err == nil {
			t.Error("a member took the tenant for a peer")
		}
		// The member's refusal may be overtaken by its closing of the connection.
		e2e.Eventually(t, "the refusal's cause", func() error {
			return e2e.Refused(askAsPeer(tenantFiles, "store-client"), "unknown certificate authority")
		})
	})

	t.Run("its pods have no token of the management cluster", func(t *testing.T) {
		pods := tenant.Pods(t)
		e2e.Must(t, e2e.Same(1, len(pods)))
		for _, volume := range pods[0].Spec.Volumes {
			if volume.Projected != nil || volume.HostPath != nil {
				t.Errorf("the pod mounts %+v", volume)
			}
		}
	})

	t.Run("the operator does not follow an edited kubeconfig", func(t *testing.T) {
		var requests atomic.Int32
		url, ca := e2e.ServeTLS(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		secret := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Status.KubeconfigSecretName)})
		issued := string(secret.Data[v1alpha1.KubeconfigKey])
		edited, err := clientcmd.Load([]byte(issued))
		e2e.Must(t, err)
		for _, cluster := range edited.Clusters {
			cluster.Server, cluster.CertificateAuthorityData = url, ca
		}
		secret.Data[v1alpha1.KubeconfigKey], err = clientcmd.Write(*edited)
		e2e.Must(t, errors.Join(err, e2e.Management.Update(t.Context(), secret)))
		e2e.Eventually(t, "the issued kubeconfig", func() error { return e2e.Same(true, string(tenant.Kubeconfig(t)) == issued) })
		tenant.Reconcile(t, 3)
		e2e.Must(t, e2e.Same(0, requests.Load()))
	})
}
