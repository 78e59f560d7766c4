//go:build e2e

package recovery_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// keepWriting writes five times a second with the kubeconfig of the moment, through a webhook on the node. No request is tried again.
// It logs, and does not return, a call of the webhook that was cut: replacing the tunnel's agent ends the connections that it carries.
func keepWriting(t *testing.T, secret metav1.ObjectMeta) (stop func() (int, error)) {
	ctx, cancel := context.WithCancel(t.Context())
	var (
		group    sync.WaitGroup
		count    int
		failures []error
		held     []byte
		api      kubernetes.Interface
	)
	write := func() error {
		published := &corev1.Secret{ObjectMeta: secret}
		if err := e2e.Management.Get(ctx, client.ObjectKeyFromObject(published), published); err != nil {
			return err
		}
		if content := published.Data[v1alpha1.KubeconfigKey]; string(content) != string(held) {
			config, err := clientcmd.RESTConfigFromKubeConfig(content)
			if err != nil {
				return err
			}
			config.QPS = -1
			held, api = content, kubernetes.NewForConfigOrDie(config)
		}
		_, err := api.CoreV1().ConfigMaps("guarded").Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "w-"}}, metav1.CreateOptions{})
		return err
	}
	group.Go(func() {
		for ; ctx.Err() == nil; count++ {
			if err := write(); err != nil && strings.Contains(err.Error(), "failed to call webhook") && strings.HasSuffix(err.Error(), ": EOF") {
				t.Log(err)
			} else if err != nil && ctx.Err() == nil {
				failures = append(failures, fmt.Errorf("%s: %w", time.Now().Format(time.TimeOnly), err))
			}
			time.Sleep(200 * time.Millisecond)
		}
	})
	return func() (int, error) {
		cancel()
		group.Wait()
		return count, errors.Join(failures...)
	}
}

type asUser struct{ http.RoundTripper }

func (a asUser) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-Remote-User", "someone")
	return a.RoundTripper.RoundTrip(request)
}

func TestNoEarlierKeyWorksAfterRotatingAll(t *testing.T) {
	tenant := e2e.Create(t, e2e.Namespace(t, "leaked-"+rand.String(5)), "blue", onStore("default"), e2e.ForWorkers,
		func(s *spec) { s.Certificates.ServiceAccountOverlap = &metav1.Duration{Duration: time.Second} })
	cluster, host := tenant.Enter(t), e2e.Worker(t, "moving", project.DefaultKubernetesVersion)
	cluster.Join(t, host)
	cluster.RunWorkload(t)
	earlier, token := keyringOf(t, tenant).Data, strings.TrimSpace(cluster.Kubectl(t, "create", "token", "default"))
	pair := func(name string) tls.Certificate {
		certificate, err := tls.X509KeyPair(earlier[name+".crt"], earlier[name+".key"])
		e2e.Must(t, err)
		return certificate
	}
	greet := func(edit func(*rest.Config)) bool {
		config := rest.AnonymousClientConfig(tenant.Config(t))
		edit(config)
		return greetAs(t, config) == nil
	}
	works := func() map[string]bool {
		found := map[string]bool{"token": greet(func(c *rest.Config) { c.BearerToken = token })}
		for _, name := range []string{"admin", "operator", "controller-manager", "front-proxy-client"} {
			found[name] = greet(func(c *rest.Config) {
				c.CertData, c.KeyData = earlier[name+".crt"], earlier[name+".key"]
				c.Wrap(func(next http.RoundTripper) http.RoundTripper { return asUser{next} })
			})
		}
		_, err := e2e.DialProxy(t, "default", pair("store-client")).Get(t.Context(), tenant.Status.DataStore.Prefix+"/none")
		found["store user"] = err == nil
		trusted, err := host.Run(t.Context(), "cat", "/etc/kubernetes/pki/ca.crt")
		e2e.Must(t, err)
		found["CA at the kubelet"] = strings.Contains(trusted, string(earlier["ca.crt"]))
		published, err := e2e.Client(t, tenant.Config(t)).CoreV1().ConfigMaps("kube-system").
			Get(t.Context(), "extension-apiserver-authentication", metav1.GetOptions{})
		e2e.Must(t, err)
		for _, name := range []string{"ca", "client-ca", "client-ca-next", "front-proxy-ca"} {
			found[name+" at aggregated servers"] = strings.Contains(fmt.Sprint(published.Data), string(earlier[name+".crt"]))
		}
		egress := e2e.Get(t, &corev1.Service{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Service(t).Name+"-egress")})
		found["tunnel client"] = admittedBy(t, egress.Spec.ClusterIP+":8131", pair("tunnel-client"))
		return found
	}
	expect := func(want bool) {
		t.Helper()
		for name, got := range works() {
			if got != want {
				t.Errorf("%s works: %t", name, got)
			}
		}
	}
	expect(true)

	stop, generation := keepWriting(t, e2e.Named(tenant.Namespace, tenant.Status.KubeconfigSecretName)), tenant.Generation+1
	tenant.Berth(t, "rotate", "--all", "--wait=false")
	tenant.Await(t, "waiting for the node", func(s *v1alpha1.TenantCluster) error {
		return e2e.Same(v1alpha1.StageMoving, s.Status.Certificates.Rotation.CA.Stage)
	})
	t.Log(time.Now().Format(time.TimeOnly), "the node moves")
	rotateNode(t, host)
	tenant.Await(t, "dropping the CA", func(s *v1alpha1.TenantCluster) error {
		return e2e.Same(v1alpha1.StageDropping, s.Status.Certificates.Rotation.CA.Stage)
	})
	tenant.AwaitCondition(t, "Rotating=False/Rotated")
	count, err := stop()
	t.Logf("%d writes", count)
	if err := errors.Join(err, tenant.AlwaysServed(generation)); err != nil {
		t.Error(err)
	}
	expect(false)
	tenant.Enter(t).CheckTunnel(t)
}

// admittedBy reports whether a server answers a client with a certificate at all.
func admittedBy(t *testing.T, address string, certificate tls.Certificate) bool {
	// Only the server's judgement of the client is of interest.
	config := &tls.Config{InsecureSkipVerify: true, GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil }}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+address, nil)
	e2e.Must(t, err)
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	return err == nil && response.Body.Close() == nil
}
