package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

const defaultRequestTimeout = 30 * time.Second

// Cluster is the management cluster. Pass its client's errors through Explain.
type Cluster struct {
	client.Client

	// Namespace is the namespace that the flags or the kubeconfig name.
	Namespace string
	// Server is the API server's address.
	Server string
	// Trust says how the server is verified. It holds no credential.
	Trust rest.TLSClientConfig
	// Proxy is the kubeconfig's proxy-url or, without one, the environment's proxy.
	Proxy func(*http.Request) (*url.URL, error)

	flags *Flags
	// watcher has no request timeout, which would cut every watch short.
	watcher client.WithWatch
	paths   rest.Interface
	// streams is paths without that timeout.
	streams rest.Interface
}

func newCluster(flags *Flags, config *rest.Config, namespace string) (*Cluster, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(
		v1alpha1.AddToScheme, corev1.AddToScheme, appsv1.AddToScheme, storagev1.AddToScheme, admissionv1.AddToScheme,
		authenticationv1.AddToScheme, authorizationv1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	options := client.Options{Scheme: scheme, Mapper: mapper()}
	config.WarningHandler = warnings{flags.cmd.ErrOrStderr()}
	config.Timeout = cmp.Or(config.Timeout, defaultRequestTimeout)
	config.QPS = -1

	c := &Cluster{Namespace: namespace, Server: config.Host, Proxy: config.Proxy, flags: flags}
	c.Trust = rest.TLSClientConfig{Insecure: config.Insecure, ServerName: config.ServerName, CAFile: config.CAFile, CAData: config.CAData}
	if c.Proxy == nil {
		c.Proxy = http.ProxyFromEnvironment
	}
	var err error
	if c.Client, err = client.New(config, options); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	unlimited := rest.CopyConfig(config)
	unlimited.Timeout = 0
	if c.watcher, err = client.NewWithWatch(unlimited, options); err != nil {
		return nil, err
	}
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	if c.paths, err = rest.UnversionedRESTClientFor(config); err != nil {
		return nil, err
	}
	unlimited.NegotiatedSerializer = config.NegotiatedSerializer
	if c.streams, err = rest.UnversionedRESTClientFor(unlimited); err != nil {
		return nil, err
	}
	return c, nil
}

// In returns the same cluster with another namespace.
func (c *Cluster) In(namespace string) *Cluster {
	other := *c
	other.Namespace = namespace
	return &other
}

// mapper lists every kind that a command uses. Discovery would cost round trips, and ignores the
// context, so an interrupt could not end it.
func mapper() meta.RESTMapper {
	m := meta.NewDefaultRESTMapper(nil)
	m.Add(TenantKind, meta.RESTScopeNamespace)
	m.Add(DeletedKind, meta.RESTScopeNamespace)
	m.Add(BackupKind, meta.RESTScopeNamespace)
	m.Add(RestoreKind, meta.RESTScopeNamespace)
	m.Add(HostKind, meta.RESTScopeNamespace)
	m.Add(PoolKind, meta.RESTScopeNamespace)
	m.Add(corev1.SchemeGroupVersion.WithKind("ServiceAccount"), meta.RESTScopeNamespace)
	m.Add(TenantPoolKind, meta.RESTScopeNamespace)
	m.Add(ClaimKind, meta.RESTScopeNamespace)
	m.Add(AccessKind, meta.RESTScopeNamespace)
	m.Add(PolicyKind, meta.RESTScopeRoot)
	m.Add(TemplateKind, meta.RESTScopeRoot)
	m.Add(StoreKind, meta.RESTScopeRoot)
	m.Add(RolloutKind, meta.RESTScopeRoot)
	m.Add(corev1.SchemeGroupVersion.WithKind("Event"), meta.RESTScopeNamespace)
	m.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	m.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	m.Add(corev1.SchemeGroupVersion.WithKind("Node"), meta.RESTScopeRoot)
	m.Add(appsv1.SchemeGroupVersion.WithKind("Deployment"), meta.RESTScopeNamespace)
	m.Add(storagev1.SchemeGroupVersion.WithKind("StorageClass"), meta.RESTScopeRoot)
	m.Add(admissionv1.SchemeGroupVersion.WithKind("ValidatingAdmissionPolicy"), meta.RESTScopeRoot)
	m.Add(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectRulesReview"), meta.RESTScopeRoot)
	m.Add(PodKind, meta.RESTScopeNamespace)
	return m
}

// GetPath decodes the JSON at a path that is not an object's, such as /version.
func (c *Cluster) GetPath(ctx context.Context, path string, into any) error {
	result := c.paths.Get().AbsPath(path).Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	body, _ := result.Raw()
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("%s does not answer as a Kubernetes API server: %s: %w", c.Server, path, err)
	}
	return nil
}

type warnings struct{ out io.Writer }

func (w warnings) HandleWarningHeader(_ int, _, text string) {
	fmt.Fprintln(w.out, "Warning:", terminal.Line(text))
}
