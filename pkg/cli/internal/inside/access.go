package inside

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/internal/yamllimit"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// Access is all that is taken from a tenant's Secret. Others can edit that Secret, and a
// kubeconfig's further fields can run programs and read files on the user's machine.
type Access struct {
	Server           string
	Authority        []byte
	Certificate, Key []byte
}

// Kubeconfig returns the admin kubeconfig as the tenant's Secret holds it. Its errors are already explained.
func Kubeconfig(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) ([]byte, error) {
	next := "See more with: " + cluster.BerthOn(t, "describe")
	name := t.Status.KubeconfigSecretName
	if name == "" {
		return nil, fmt.Errorf("tenant %q has no kubeconfig yet: %s\n%s", t.Name, tenant.Why(t, v1alpha1.ConditionReady), next)
	}
	var secret corev1.Secret
	err := cluster.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: name}, &secret)
	switch {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("the kubeconfig Secret %q of tenant %q is missing\n%s", name, t.Name, next)
	case apierrors.IsForbidden(err):
		return nil, fmt.Errorf("you may not read Secret %q, which holds the admin kubeconfig of tenant %q; get a credential of your own with: %s",
			name, t.Name, cluster.Berth("access", "grant", t.Name, "-n", t.Namespace, "--user", "USER", "--role", "ROLE"))
	case err != nil:
		return nil, cluster.Explain(err)
	case len(secret.Data[v1alpha1.KubeconfigKey]) == 0:
		return nil, fmt.Errorf("the kubeconfig Secret %q of tenant %q has nothing under the key %q\n%s", name, t.Name, v1alpha1.KubeconfigKey, next)
	}
	return secret.Data[v1alpha1.KubeconfigKey], nil
}

// Stopped returns why the tenant's control plane is stopped on purpose, or nil.
func Stopped(cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	switch {
	case tenantstate.InHibernation(t):
		return fmt.Errorf("tenant %q is hibernated; wake it with: %s", t.Name, cluster.BerthOn(t, "wake"))
	case tenantstate.Sleeping(t):
		return fmt.Errorf("tenant %q is sleeping; wake it with: %s", t.Name, cluster.BerthOn(t, "wake"))
	case t.Status.Phase == v1alpha1.TenantHibernated:
		return fmt.Errorf("tenant %q is still waking; wait for it with: %s", t.Name, cluster.BerthOn(t, "wake"))
	case t.Status.Phase == v1alpha1.TenantRestoring:
		return fmt.Errorf("tenant %q is being restored; try again once it is Ready. Follow it with: %s", t.Name, cluster.BerthOn(t, "get", "-w"))
	}
	return nil
}

// Parse reads a kubeconfig. Its errors quote nothing of data, which holds a private key.
func Parse(data []byte) (Access, error) {
	if _, err := yamllimit.Settings.Check(data); errors.Is(err, yamllimit.ErrTooLarge) {
		return Access{}, fmt.Errorf("its kubeconfig is %w", err)
	} else if err != nil {
		return Access{}, errors.New("it does not hold a kubeconfig")
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		return Access{}, errors.New("it does not hold a kubeconfig")
	}
	current := config.Contexts[config.CurrentContext]
	if current == nil || config.Clusters[current.Cluster] == nil || config.AuthInfos[current.AuthInfo] == nil {
		return Access{}, errors.New("it has no current context with a cluster and a user")
	}
	cluster, user := config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo]
	if server, err := url.Parse(cluster.Server); err != nil || server.Scheme != "https" || server.Host == "" {
		return Access{}, errors.New("its server is not an https URL")
	}
	if len(cluster.CertificateAuthorityData) == 0 || len(user.ClientCertificateData) == 0 || len(user.ClientKeyData) == 0 {
		return Access{}, errors.New("it lacks an embedded certificate authority, client certificate or key")
	}
	return Access{
		Server: cluster.Server, Authority: cluster.CertificateAuthorityData,
		Certificate: user.ClientCertificateData, Key: user.ClientKeyData,
	}, nil
}
