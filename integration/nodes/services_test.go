//go:build e2e

package nodes_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// expose makes a Service of type LoadBalancer, plays the management cluster's load balancer for it, and fetches its page from outside.
func (c cluster) expose(t *testing.T, name, address, more string) {
	t.Helper()
	c.Apply(t, `{apiVersion: v1, kind: Service, metadata: {name: %s},
  spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80, targetPort: 8080}], %s}}`,
		name, more)
	var service corev1.Service
	e2e.Eventually(t, "the management cluster's Service", func() error {
		services := c.balancers(t)
		at := slices.IndexFunc(services, func(s corev1.Service) bool { return s.Annotations["berth.dev/tenant-service"] == "default/"+name })
		if at >= 0 {
			service = services[at]
		}
		return e2e.Same(true, at >= 0)
	})
	status := fmt.Appendf(nil, `{"status": {"loadBalancer": {"ingress": [{"ip": %q}]}}}`, address)
	e2e.Must(t, e2e.Management.Status().Patch(t.Context(), &service, client.RawPatch(types.MergePatchType, status)))
	c.AwaitOutput(t, address, "get", "service", name, "-o", "jsonpath={.status.loadBalancer.ingress[0].ip}")
	// Each node must pass it on, also one without a pod of the Service.
	e2e.Eventually(t, "the page from outside", func() (err error) {
		for i := 0; i < 10 && err == nil; i++ {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
			page, failure := e2e.Fetch(ctx, "http://"+address)
			err = errors.Join(failure, e2e.Mentions(page, "web-"))
			http.DefaultClient.CloseIdleConnections()
			cancel()
		}
		return err
	})
}

func (c cluster) balancers(t *testing.T) []corev1.Service {
	var list corev1.ServiceList
	e2e.Must(t, e2e.Management.List(t.Context(), &list, client.InNamespace(c.Namespace), client.MatchingLabels{v1alpha1.LoadBalancerOfLabel: c.Status.ID}))
	return list.Items
}

// load packs the workload under another name, as a CI job would build an image, and runs it.
func (c cluster) load(t *testing.T) {
	t.Helper()
	archive, err := workloadAs(t, "docker.io/library/built-here:1").Archive(t.Context())
	e2e.Must(t, err)
	c.Berth(t, "load", archive)
	for _, node := range c.nodes(t) {
		c.runOn(t, node.Name, "built-here:1")
	}
}

func workloadAs(t *testing.T, reference string) image.Spec {
	built, err := program.Workload(t.Context())
	e2e.Must(t, err)
	// With a file of its own, it shares no layer with an image that the nodes have.
	return image.Spec{Reference: reference, Entrypoint: []string{"/workload"}, Files: map[string]string{"/workload": built},
		Links: map[string]string{"/name": reference}}
}

func (c cluster) runOn(t *testing.T, node, reference string) {
	t.Helper()
	name := "run-" + strings.ToLower(rand.Text())
	c.Kubectl(t, "run", name, "--image", reference, "--restart=OnFailure", "--overrides", fmt.Sprintf(`{"spec": {"nodeName": %q}}`, node), "--", "api", "/version")
	c.AwaitOutput(t, `"major": "1"`, "logs", name)
}

func TestImagesAndLoadBalancers(t *testing.T) {
	namespace, policy := team(t, "services")
	c := create(t, namespace, "blue", "--workers", "2")
	t.Run("berth load puts an image on each node", c.load)

	t.Run("nodes pull from a mirror", func(t *testing.T) {
		mirror := listen(t, registry.New(registry.Logger(stdlog.New(io.Discard, "", 0))))
		archive, err := workloadAs(t, "registry.example.test/team/app:1").Archive(t.Context())
		e2e.Must(t, err)
		packed, err := tarball.ImageFromPath(archive, nil)
		e2e.Must(t, err)
		reference, err := name.ParseReference(mirror+"/team/app:1", name.Insecure)
		e2e.Must(t, errors.Join(err, remote.Write(reference, packed)))
		workers := c.workerPods(t)
		e2e.Patch(t, policy, `{"spec": {"allowedWorkerRanges": ["%s/32"]}}`, e2e.TestAddress)
		e2e.Patch(t, c.pool(t), `{"spec": {"registryMirrors": {"Registry.example.test": "http://%s/"}}}`, mirror)
		c.runOn(t, "blue-0", "registry.example.test/team/app:1")
		e2e.Must(t, e2e.Same(uids(workers), uids(c.workerPods(t))))
	})

	t.Run("a load balancer is reached from outside, within the quota", func(t *testing.T) {
		e2e.Patch(t, policy, `{"spec": {"quota": {"hard": {"services.loadbalancers": "1"}}}}`)
		c.Kubectl(t, "create", "deployment", "web", "--image", sandbox.WorkloadImage, "--", "/workload", "serve")
		c.expose(t, "first", "10.78.0.31", "externalTrafficPolicy: Local")

		c.Kubectl(t, "create", "service", "loadbalancer", "second", "--tcp=80:8080")
		c.AwaitOutput(t, "exceeded quota", "describe", "service", "second")
		e2e.Must(t, e2e.Same(1, len(c.balancers(t))))
		c.Kubectl(t, "delete", "service", "first", "second")
		c.expose(t, "third", "10.78.0.32", "")

		c.Edit(t, `{"addons": {"loadBalancers": {"enabled": false}}}`)
		e2e.Eventually(t, "the load balancer to go", func() error { return e2e.Same(0, len(c.balancers(t))) })
		e2e.Must(t, e2e.Same("{}", c.Kubectl(t, "get", "service", "third", "-o", "jsonpath={.status.loadBalancer}")))
	})
}

// ownCNI is a small CNI, as a tenant might bring one: a bridge on each node, and routes to the other nodes' addresses.
const ownCNI = `
apiVersion: v1
kind: Pod
metadata: {name: cni-%[1]s, namespace: kube-system}
spec:
  nodeName: %[1]s
  hostNetwork: true
  containers:
    - name: cni
      image: %[2]s
      securityContext: {privileged: true}
      volumeMounts: [{name: config, mountPath: /config}]
      command: [sh, -ec]
      args:
        - |
          ip route replace %[4]s via %[5]s
          echo '{"cniVersion": "0.4.0", "name": "own", "plugins": [{"type": "bridge", "bridge": "own0", "isDefaultGateway": true, "hairpinMode": true,
            "mtu": 1400, "ipam": {"type": "host-local", "subnet": "%[3]s"}}]}' >/config/10-own.conflist
          sleep 99999
  volumes: [{name: config, hostPath: {path: /etc/cni/net.d}}]
`

func TestATenantsOwnCNI(t *testing.T) {
	namespace, _ := team(t, "cni")
	tenant := e2e.Create(t, namespace, "blue", func(spec *v1alpha1.TenantClusterSpec) { spec.Addons.CNI.Enabled = new(false) })
	e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: NodePool, metadata: {name: blue, namespace: %s}, spec: {clusterName: blue, replicas: 2, pods: {}}}`,
		namespace)
	c := cluster{tenant.Enter(t)}
	c.awaitPool(t, "Ready=False/NodesNotReady", "CNI")
	nodes := c.nodes(t)
	for i, node := range nodes {
		other := nodes[1-i]
		c.Apply(t, ownCNI, node.Name, sandbox.BusyboxImage, node.Spec.PodCIDR, other.Spec.PodCIDR, other.Status.Addresses[0].Address)
	}
	c.awaitPool(t, "Ready=True/Available")
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	c.RunWorkload(t)
	c.reachEachOther(t)
	for _, pod := range c.WebPods(t) {
		e2e.Must(t, e2e.Same("1400\n", c.Kubectl(t, "exec", pod.Name, "-c", "talker", "--", "cat", "/sys/class/net/eth0/mtu")))
	}
}
