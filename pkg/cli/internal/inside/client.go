// Package inside reaches a tenant's own API server as its admin. The tenant belongs to a stranger,
// so every answer is bounded in size and time.
package inside

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

const (
	connectTimeout = 5 * time.Second
	requestTimeout = 15 * time.Second
	// answerLimit leaves room for the metrics of an API server with hundreds of CRDs.
	answerLimit = 64 << 20
	routeAdvice = "run this where that address can be reached, or set HTTPS_PROXY"
)

// Client is a tenant's API server. Pass its errors through [Client.Explain].
type Client struct {
	*kubernetes.Clientset
	// Access is the admin's.
	Access Access
	// Authorities are the tenant's CAs, without those that issued them: more than one during a rotation.
	Authorities []*x509.Certificate

	config    *rest.Config
	transport http.RoundTripper
	limit     int64
	// advice follows a failure to connect.
	advice string
}

// Connect reads the tenant's kubeconfig Secret. It sends nothing to the tenant.
func Connect(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) (*Client, error) {
	if err := Stopped(cluster, t); err != nil {
		return nil, err
	}
	data, err := Kubeconfig(ctx, cluster, t)
	if err != nil {
		return nil, err
	}
	c, err := newClient(data, cluster.Proxy)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig Secret %q of tenant %q is not as Berth wrote it: %w\nSee more with: %s",
			t.Status.KubeconfigSecretName, t.Name, err, cluster.BerthOn(t, "describe"))
	}
	if tenant.Ready(t).Status == metav1.ConditionFalse {
		c.advice = "it is not Ready: " + tenant.Why(t, v1alpha1.ConditionReady)
	}
	return c, nil
}

func newClient(kubeconfig []byte, proxy func(*http.Request) (*url.URL, error)) (*Client, error) {
	access, err := Parse(kubeconfig)
	if err != nil {
		return nil, err
	}
	authorities, err := cert.ParseCertsPEM(access.Authority)
	if err != nil {
		return nil, errors.New("its certificate authority is not a PEM certificate")
	}
	all := slices.Clone(authorities)
	authorities = slices.DeleteFunc(authorities, func(issuer *x509.Certificate) bool {
		return slices.ContainsFunc(all, func(other *x509.Certificate) bool {
			return !bytes.Equal(other.RawSubjectPublicKeyInfo, issuer.RawSubjectPublicKeyInfo) && other.CheckSignatureFrom(issuer) == nil
		})
	})
	config := &rest.Config{
		Host:            access.Server,
		TLSClientConfig: rest.TLSClientConfig{CAData: access.Authority, CertData: access.Certificate, KeyData: access.Key},
		ContentConfig:   rest.ContentConfig{ContentType: runtime.ContentTypeJSON},
		UserAgent:       "berth",
		Proxy:           proxy,
		Dial:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	c := &Client{Access: access, Authorities: authorities, config: config, limit: answerLimit, advice: routeAdvice}
	if c.transport, err = rest.TransportFor(config); err != nil {
		return nil, errors.New("its client certificate and key are not a pair")
	}
	c.Clientset, err = kubernetes.NewForConfigAndClient(config, &http.Client{
		Transport: c,
		Timeout:   requestTimeout,
		// A redirect would let the tenant choose where the user's machine sends a request.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	return c, err
}

// RoundTrip bounds an answer, and keeps the tenant from making the client wait and try again.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, c.limit))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Header.Del("Retry-After")
	response.Body = io.NopCloser(bytes.NewReader(answer))
	return response, nil
}
