//go:build e2e

// Package workers_test joins hosts to a tenant with stock kubeadm, and runs work on them.
package workers_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

func TestMain(m *testing.M) { e2e.Suite{}.Main(m) }

// TestWorkers follows one tenant with two workers, which the management cluster cannot dial.
func TestWorkers(t *testing.T) {
	namespace, provider := e2e.Namespace(t, "workers"), startIssuer(t)
	e2e.Kubectl(t, "create", "configmap", "audit", "-n", namespace, "--from-literal", "any-name="+auditPolicy)
	cluster := e2e.Create(t, namespace, "blue", e2e.ForWorkers, func(s *v1alpha1.TenantClusterSpec) {
		s.Kubelet.Config = &runtime.RawExtension{Raw: []byte(`{"podPidsLimit": 4321}`)}
		s.Audit.PolicyConfigMapName = "audit"
		s.Authentication.ServiceAccountIssuer = "https://tokens.example.com"
		s.Authentication.OIDC = []v1alpha1.OIDC{{
			IssuerURL: provider.url, CertificateAuthority: string(provider.ca), Audiences: []string{"blue"}, UsernameClaim: "email", GroupsClaim: "groups",
		}}
	}).Enter(t)
	hosts := []*sandbox.Host{e2e.Worker(t, "w1", project.DefaultKubernetesVersion), e2e.Worker(t, "w2", project.DefaultKubernetesVersion)}

	cluster.Join(t, hosts...)
	e2e.Must(t, e2e.Same(&v1alpha1.NodesStatus{Total: 2, Ready: 2, Versions: []string{"v1.34.3"}}, cluster.Status.Nodes))
	cluster.RunWorkload(t)

	for _, step := range []struct {
		name string
		run  func(*testing.T, *e2e.Cluster)
	}{
		{"pods reach Services and their API", podNetwork},
		{"the tunnel", func(t *testing.T, c *e2e.Cluster) { tunnel(t, c, hosts) }},
		{"webhooks stay out of the management network", func(t *testing.T, c *e2e.Cluster) { webhookEgress(t, c, hosts) }},
		{"published configuration", publishedConfiguration},
		{"OIDC and audit", func(t *testing.T, c *e2e.Cluster) { login(t, c, provider) }},
		{"a user's kubeconfig", userKubeconfig},
		{"a zone in the Corefile", corefile},
		{"drift inside the tenant", drift},
		{"manifests", manifests},
		{"a converged tenant gets no write", converged},
		{"a new host and a second replica", newHost},
		{"addons are turned off", addonsOff},
		{"the API is down", apiDown},
	} {
		t.Run(step.name, func(t *testing.T) { cluster.SkipPast(); step.run(t, cluster) })
	}
}
