//go:build e2e

package workers_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func podNetwork(t *testing.T, c *e2e.Cluster) {
	pods := c.WebPods(t)
	e2e.Must(t, e2e.Same(true, len(pods) == 2 && pods[0].Spec.NodeName != pods[1].Spec.NodeName))
	c.Kubectl(t, "label", "pod", pods[1].Name, "far=true")
	c.Apply(t, `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "far"}, "spec": {"selector": {"far": "true"}, "ports": [{"port": 80, `+
		`"targetPort": 8080}]}}`)
	c.AwaitOutput(t, pods[1].Name, inPod(pods[0], "get", "http://far.default.svc.cluster.local")...)
	c.AwaitOutput(t, `"versions"`, inPod(pods[0], "api", "/api")...)
	e2e.Must(t, e2e.Mentions(c.Kubectl(t, inPod(pods[0], "api", "/.well-known/openid-configuration")...), "https://tokens.example.com"))
}

func inPod(pod corev1.Pod, args ...string) []string {
	return append([]string{"exec", pod.Name, "-c", "web", "--", "/workload"}, args...)
}

func tunnel(t *testing.T, c *e2e.Cluster, hosts []*sandbox.Host) {
	for _, host := range hosts {
		if _, err := e2e.Sandbox.Management().Run(t.Context(), "timeout", "1", "bash", "-c", "</dev/tcp/"+host.IP+"/10250"); err == nil {
			t.Fatalf("the management node can dial the kubelet of %s, so this would prove nothing", host.Name)
		}
	}
	c.CheckTunnel(t)
}

// webhookEgress points webhooks at a server of the test's, which sees who dials, and at the operator's own port.
func webhookEgress(t *testing.T, c *e2e.Cluster, hosts []*sandbox.Host) {
	callers := make(chan string, 100)
	url, ca := e2e.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _, _ := net.SplitHostPort(r.RemoteAddr)
		callers <- caller
		w.WriteHeader(http.StatusTeapot)
	}))
	c.Kubectl(t, "create", "namespace", "aimed")
	c.Guard(t, "aimed", "url: '"+url+"'", ca, 10)
	e2e.Eventually(t, "the webhook by URL", func() error { _ = c.Provoke(t, "aimed"); return e2e.Same(true, len(callers) > 0) })
	if caller := <-callers; caller != hosts[0].IP && caller != hosts[1].IP {
		t.Errorf("the webhook was called from %s, which is no worker", caller)
	}

	// Were it reached, the operator's plain HTTP would show in the error.
	operator := e2e.OperatorPods(t)[0].Status.PodIP
	e2e.Must(t, e2e.Sandbox.SetName("inner.example.com", operator))
	c.Kubectl(t, "create", "service", "externalname", "inner", "--external-name", "inner.example.com")
	for target, named := range map[string]string{
		"url: 'https://" + operator + ":8080'":                   operator,
		"service: {namespace: default, name: inner, port: 8080}": "inner.default.svc",
	} {
		c.Guard(t, "aimed", target, ca, 2)
		var err error
		e2e.Eventually(t, "the webhook at "+target, func() error { err = c.Provoke(t, "aimed"); return e2e.Refused(err, "failed calling webhook", named) })
		if strings.Contains(err.Error(), "HTTP response to HTTPS client") || strings.Contains(err.Error(), "TLS handshake") &&
			!strings.Contains(err.Error(), "timeout") {
			t.Errorf("the webhook reached the management cluster: %v", err)
		}
	}
	c.Kubectl(t, "delete", "validatingwebhookconfiguration", "aimed")
}

func newHost(t *testing.T, c *e2e.Cluster) {
	const name = "blue.example.com"
	old, since := c.Status.Endpoint, c.Generation+1
	e2e.Must(t, e2e.Sandbox.SetName(name, old.Host))
	c.Edit(t, `{"endpoint": {"host": %q}, "controlPlane": {"replicas": 2}}`, name)
	c.AwaitCondition(t, "EndpointAvailable=True/Available", name)
	c.AwaitSettled(t)

	address := fmt.Sprintf("%s:%d", name, old.Port)
	c.AwaitOutput(t, "server: https://"+address, "get", "configmap", "-n", "kube-public", "cluster-info", "-o", "jsonpath={.data.kubeconfig}")
	c.AwaitOutput(t, "server: https://"+address, "get", "configmap", "-n", "kube-system", "kube-proxy", "-o", `jsonpath={.data.kubeconfig\.conf}`)
	e2e.Must(t, e2e.Mentions(c.Berth(t, "join-command"), "kubeadm join "+address+" "))
	for _, addon := range []string{"kube-proxy", "konnectivity-agent"} {
		c.Kubectl(t, "rollout", "status", "-n", "kube-system", "daemonset/"+addon, "--timeout=3m")
	}
	e2e.Kubectl(t, "rollout", "status", "-n", c.Namespace, "deployment", "--timeout=3m")
	e2e.Must(t, e2e.Mentions(c.Kubectl(t, "get", "-n", "kube-system", "daemonset/konnectivity-agent", "-o", "yaml"), "--proxy-server-host="+name))

	// The kubelets, and this test's own client, still use the old address. New connections land on either replica.
	awaitAgents(t, c)
	c.CheckTunnel(t)
	for range 10 {
		e2e.Must(t, e2e.Refused(c.Provoke(t, "guarded"), "refused by web-"))
	}
	e2e.Must(t, c.AlwaysServed(since))

	t.Log("default/kubernetes follows the name")
	for _, ip := range []string{e2e.Sandbox.LoadBalancerIP(7), old.Host} {
		e2e.Must(t, e2e.Sandbox.SetName(name, ip))
		c.AwaitOutput(t, `["`+ip+`"]`, "get", "endpointslice", "kubernetes", "-o", "jsonpath={.endpoints[0].addresses}")
	}
}

// awaitAgents outlasts the seconds in which a tunnel server has lost the old agents, and the new ones have yet to find it.
func awaitAgents(t *testing.T, c *e2e.Cluster) {
	e2e.Eventually(t, "the old agents to go", func() error {
		return e2e.Same(int(c.Status.Nodes.Total), strings.Count(c.Kubectl(t, "get", "-n", "kube-system", "pods", "-o", "name"), "konnectivity-agent-"))
	})
	pod := c.WebPods(t)[0].Name
	e2e.Eventually(t, "each server of the tunnel", func() error {
		for range 20 {
			if _, err := c.Try(t, "", "exec", pod, "-c", "talker", "--", "true"); err != nil {
				return err
			}
		}
		return e2e.Refused(c.Provoke(t, "guarded"), "refused by web-")
	})
}

func apiDown(t *testing.T, c *e2e.Cluster) {
	c.Signal(t, "kube-apiserver", syscall.SIGSTOP)
	defer c.Signal(t, "kube-apiserver", syscall.SIGCONT)
	c.AwaitPhase(t, v1alpha1.TenantDegraded, "NodesReady=Unknown/APIUnreachable")
	if c.Status.Nodes != nil || !meta.IsStatusConditionFalse(c.Status.Conditions, v1alpha1.ConditionReady) {
		t.Errorf("an unreachable tenant has nodes %+v and conditions %+v", c.Status.Nodes, c.Status.Conditions)
	}
	secret := &corev1.Secret{ObjectMeta: e2e.Named(c.Namespace, c.Status.KubeconfigSecretName)}
	e2e.Must(t, e2e.Management.Delete(t.Context(), secret))
	e2e.Eventually(t, "the Secret to be put back", func() error { return e2e.Management.Get(t.Context(), client.ObjectKeyFromObject(secret), secret) })
}
