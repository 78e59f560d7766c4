package e2e

import (
	"errors"
	"net"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Kubeconfig returns the issued kubeconfig.
func (c *Tenant) Kubeconfig(t testing.TB) []byte {
	t.Helper()
	return Get(t, &corev1.Secret{ObjectMeta: Named(c.Namespace, c.Status.KubeconfigSecretName)}).Data[v1alpha1.KubeconfigKey]
}

// Config loads the issued kubeconfig as it is.
func (c *Tenant) Config(t testing.TB) *rest.Config {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig(c.Kubeconfig(t))
	Must(t, err)
	if config.Insecure || len(config.CAData) == 0 || config.ServerName != "" {
		t.Fatal("the kubeconfig does not verify the server by its own address")
	}
	return config
}

// Client returns a client with connections of its own, so that it shows what a new user would find.
func Client(t testing.TB, config *rest.Config) *kubernetes.Clientset {
	t.Helper()
	config = rest.CopyConfig(config)
	config.Timeout, config.QPS = 20*time.Second, -1
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	clientset, err := kubernetes.NewForConfig(config)
	Must(t, err)
	return clientset
}

// Write stores a Secret in a tenant and reads it back, with no retry.
func Write(t testing.TB, config *rest.Config, name, value string) error {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: Named("default", name), StringData: map[string]string{"value": value}}
	_, err := Client(t, config).CoreV1().Secrets("default").Create(t.Context(), secret, metav1.CreateOptions{})
	return errors.Join(err, Holds(t, config, name, value))
}

// Holds returns an error unless a tenant has what [Write] stored.
func Holds(t testing.TB, config *rest.Config, name, value string) error {
	t.Helper()
	secret, err := Client(t, config).CoreV1().Secrets("default").Get(t.Context(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	return Same(value, string(secret.Data["value"]))
}
