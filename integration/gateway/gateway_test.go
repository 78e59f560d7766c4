//go:build e2e

package gateway_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/project"
)

// TestGateway has two tenants on one address, of which one has a worker.
func TestGateway(t *testing.T) {
	namespace := e2e.Namespace(t, "shared")
	second := e2e.Create(t, namespace, "green", e2e.AtGateway)
	blue, green := e2e.Create(t, namespace, "blue", e2e.AtGateway, e2e.ForWorkers).Enter(t), second.Enter(t)
	e2e.Must(t, e2e.Same("https://blue.shared.fleet.test:30443", blue.Config(t).Host))
	e2e.Must(t, e2e.Same(corev1.ServiceTypeClusterIP, blue.Service(t).Spec.Type))

	blue.AwaitCondition(t, "Joinable=True/Available")
	blue.Join(t, worker(t, "w1"))
	blue.RunWorkload(t)
	t.Run("its pod uses DNS and the API", func(t *testing.T) { apiEndpoint(t, blue, "240.0.0.1:7443"); podsReachTheAPI(t, blue) })
	t.Run("logs, exec, port-forward and a webhook", func(t *testing.T) { blue.CheckTunnel(t) })
	t.Run("credentials and names", func(t *testing.T) { apart(t, blue, green) })
	t.Run("source ranges", func(t *testing.T) { sourceRanges(t, green) })
	t.Run("the gateway's rights", func(t *testing.T) { rights(t, green) })
	t.Run("the gateway is replaced", func(t *testing.T) { replaced(t, green); podsReachTheAPI(t, blue) })
	t.Run("the operator and the management API are down", func(t *testing.T) { alone(t, green) })
}

func apart(t *testing.T, blue, green *e2e.Cluster) {
	for _, pair := range [][2]*e2e.Cluster{{blue, green}, {green, blue}} {
		own, other := pair[0].Config(t), pair[1].Config(t)
		e2e.Must(t, e2e.Write(t, own, "own", pair[0].Name))
		own.Host, own.CAData = other.Host, other.CAData
		e2e.Must(t, e2e.Same(true, apierrors.IsUnauthorized(e2e.Write(t, own, "foreign", "x"))))
	}
	e2e.Must(t, errors.Join(e2e.Holds(t, blue.Config(t), "own", "blue"), e2e.Holds(t, green.Config(t), "own", "green")))
	for _, name := range []string{"red.shared.fleet.test", "blue.other.fleet.test", "blue.shared.elsewhere.test", ""} {
		e2e.Must(t, e2e.Same(true, errors.Is(handshake(t, name), io.EOF)))
	}
}

// handshake trusts any certificate, so it fails only if nothing answers.
func handshake(t *testing.T, serverName string) error {
	dialer := tls.Dialer{Config: &tls.Config{ServerName: serverName, InsecureSkipVerify: true}}
	conn, err := dialer.DialContext(t.Context(), "tcp", e2e.Sandbox.Management().IP+":30443")
	if err != nil {
		return err
	}
	return conn.Close()
}

func sourceRanges(t *testing.T, c *e2e.Cluster) {
	c.Edit(t, `{"endpoint": {"sourceRanges": ["192.0.2.0/24"]}}`)
	for _, caller := range []string{"", "nodes.", "pods."} {
		e2e.Eventually(t, "a refusal", func() error { return e2e.Refused(handshake(t, caller+c.Status.Endpoint.Host), "EOF") })
	}
	c.Edit(t, `{"endpoint": {"sourceRanges": ["192.0.2.0/24", "%s/32"]}}`, e2e.TestAddress)
	e2e.Eventually(t, "an answer", func() error { return handshake(t, c.Status.Endpoint.Host) })
	c.Edit(t, `{"endpoint": {"sourceRanges": null}}`)
	c.AwaitSettled(t)
}

func rights(t *testing.T, c *e2e.Cluster) {
	config, err := clientcmd.BuildConfigFromFlags("", e2e.Sandbox.Kubeconfig())
	e2e.Must(t, err)
	config.Impersonate.UserName = "system:serviceaccount:berth-system:berth-gateway"
	gateway, err := client.New(config, client.Options{})
	e2e.Must(t, err)
	patch := func(text string) error {
		return gateway.Patch(t.Context(), c.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(text)))
	}
	e2e.Must(t, patch(`{"metadata": {"annotations": {"berth.dev/last-used": "2020-01-01T00:00:00Z"}}}`))
	for _, other := range []string{
		`{"spec": {"hibernated": true}}`, `{"metadata": {"annotations": {"berth.dev/paused": ""}}}`, `{"metadata": {"labels": {"a": "b"}}}`,
		`{"metadata": {"finalizers": null}}`,
	} {
		e2e.Must(t, e2e.Refused(patch(other), "may change only the annotation"))
	}
	e2e.Must(t, e2e.Same(true, apierrors.IsForbidden(gateway.List(t.Context(), &corev1.SecretList{}))))
}

// replaced has one busy and one slow client write without any retry, until the old pods are gone.
func replaced(t *testing.T, c *e2e.Cluster) {
	old := gatewayPods(t)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for _, pause := range []time.Duration{10 * time.Millisecond, 3 * time.Second} {
		api := e2e.Client(t, c.Config(t)).CoreV1().RESTClient()
		writers.Go(func() {
			writes := 0
			for ; ctx.Err() == nil; time.Sleep(pause) {
				writes++
				object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "written-"}}
				if err := api.Post().Namespace("default").Resource("configmaps").Body(object).MaxRetries(0).Do(t.Context()).Error(); err != nil {
					t.Errorf("write %d failed: %v", writes, err)
				}
			}
			t.Logf("%d writes with pauses of %s", writes, pause)
		})
	}
	defer writers.Wait()
	defer stop()
	e2e.Kubectl(t, "rollout", "restart", "-n", e2e.System, "deployment/berth-gateway")
	for _, pod := range old {
		e2e.EventuallyWithin(t, 7*time.Minute, "the old gateway pods to go", func() error {
			time.Sleep(time.Second)
			return e2e.Same(true, apierrors.IsNotFound(e2e.Management.Get(t.Context(), client.ObjectKeyFromObject(&pod), &corev1.Pod{})))
		})
	}
}

func alone(t *testing.T, c *e2e.Cluster) {
	config, host := c.Config(t), e2e.Sandbox.Management()
	stopOperator(t)
	signal := func(signal syscall.Signal) {
		e2e.Must(t, host.Signal(t.Context(), "kube-system", "kube-apiserver-"+host.Name, "kube-apiserver", signal))
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	for i := range 5 {
		e2e.Must(t, e2e.Write(t, config, fmt.Sprint("alone-", i), "written"))
	}
}

// TestChangeToTheGateway takes the steps of the manual, with a node that joined before.
func TestChangeToTheGateway(t *testing.T) {
	c, host := e2e.Create(t, e2e.Namespace(t, "moving"), "blue", e2e.ForWorkers).Enter(t), worker(t, "w1")
	c.Join(t, host)
	c.RunWorkload(t)
	before, earlier, joined := c.Status.Endpoint, c.Config(t), c.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].metadata.uid}")

	c.Edit(t, `{"endpoint": {"type": "Gateway"}, "sleep": {"after": "5s"}}`)
	generation := c.Generation
	c.AwaitCondition(t, "EndpointAvailable=True/Available", "blue.moving.fleet.test:30443", "stays open")
	c.AwaitSettled(t)
	c.AwaitCondition(t, "Sleeping=False/AddressKept", before.Host)
	e2e.Must(t, errors.Join(e2e.Write(t, earlier, "old", "address"), e2e.Holds(t, c.Config(t), "old", "address"), c.AlwaysServed(generation)))
	c = c.Enter(t)
	apiEndpoint(t, c, fmt.Sprint(before.Host, ":", before.Port))
	c.Kubectl(t, "rollout", "status", "-n", "kube-system", "daemonset/berth-node-proxy")

	_, err := host.Run(t.Context(), "sed", "-i", "s|server: .*|server: https://nodes.blue.moving.fleet.test:30443|", "/etc/kubernetes/kubelet.conf")
	e2e.Must(t, errors.Join(err, host.UseKubelet(t.Context(), project.DefaultKubernetesVersion)))
	c.Edit(t, `{"endpoint": {"retiredHosts": [%q]}}`, before.Host)
	c.AwaitSettled(t)
	c.AwaitCondition(t, "Sleeping=False/WorkloadsRunning", "default/web-")
	e2e.Must(t, e2e.Same(corev1.ServiceTypeClusterIP, c.Service(t).Spec.Type))
	apiEndpoint(t, c, "240.0.0.1:7443")
	podsReachTheAPI(t, c)
	c.Kubectl(t, "delete", "pods", "--all")
	c.Kubectl(t, "rollout", "status", "deployment/web")
	e2e.Must(t, e2e.Same(joined, c.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].metadata.uid}")))
}
