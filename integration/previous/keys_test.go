//go:build e2e

package previous_test

import (
	"errors"
	"testing"

	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// handJoined is a tenant of the release, with a node that was joined by hand.
type handJoined struct {
	*e2e.Cluster
	host  *sandbox.Host
	first *rest.Config
	pods  map[string]int32
}

func joinByHand(t *testing.T) handJoined {
	c := handJoined{host: e2e.Worker(t, "earlier", project.DefaultKubernetesVersion)}
	c.Cluster = e2e.Create(t, e2e.Namespace(t, "by-hand"), "green", e2e.ForWorkers).Enter(t)
	c.Join(t, c.host)
	c.RunWorkload(t)
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	// What an admin has added to an addon is no reason to replace it.
	c.Kubectl(t, "rollout", "restart", "-n", "kube-system", "daemonset/kube-proxy")
	c.Kubectl(t, "rollout", "status", "-n", "kube-system", "daemonset/kube-proxy", "--timeout=3m")
	c.first, c.pods = c.Config(t), podsOf(t, c.Cluster)
	return c
}

// moveOn follows the tenant after the upgrade, until it has the credentials of a new one.
func (c handJoined) moveOn(t *testing.T) {
	e2e.Must(t, e2e.Same(c.pods, podsOf(t, c.Cluster)))
	c.CheckTunnel(t)

	t.Log("repairing the tunnel's agents replaces all of the release's pods; logs and exec work as before, and so does the kubeconfig")
	c.Kubectl(t, "delete", "-n", "kube-system", "daemonset/konnectivity-agent", "--wait=false")
	c.Await(t, "moved on", func(s *v1alpha1.TenantCluster) error {
		return errors.Join(e2e.Same(v1alpha1.ClusterCAValid, s.Status.Certificates.Rotation.ClusterCAKubeconfigs),
			e2e.HasCondition(s.Status.Conditions, "KubeletsVerified=False/SelfSignedKubelets", "earlier"))
	})
	c.Kubectl(t, "rollout", "status", "-n", "kube-system", "daemonset/konnectivity-agent", "--timeout=3m")
	c.CheckTunnel(t)

	t.Log("a revocation says that it has not ended that one")
	greet := func(config *rest.Config) error {
		return e2e.Client(t, config).RESTClient().Get().AbsPath("/api").Do(t.Context()).Error()
	}
	later := c.Config(t)
	_, err := e2e.Run(t, "berth", "revoke", c.Name, "-n", c.Namespace)
	e2e.Must(t, errors.Join(e2e.Refused(err, "are not revoked", "berth rotate"), greet(c.first), e2e.Refused(greet(later), "Unauthorized")))

	t.Log("once the node has a certificate, it is verified")
	_, err = c.host.Run(t.Context(), e2e.Sandbox.Tool("berth"), "rotate-node", "--restart-command", `kill "$(cat /run/kubelet.pid)"`)
	e2e.Must(t, err)
	c.AwaitCondition(t, "KubeletsVerified=True/Available")
	c.CheckTunnel(t)
}
