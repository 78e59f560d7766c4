//go:build e2e

package recovery_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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

func greetAs(t *testing.T, config *rest.Config) error {
	return e2e.Client(t, config).RESTClient().Get().AbsPath("/api").Do(t.Context()).Error()
}

// keyringOf returns the master copy of a tenant's keys.
func keyringOf(t *testing.T, tenant *e2e.Tenant) *corev1.Secret {
	t.Helper()
	var list corev1.SecretList
	err := e2e.Management.List(t.Context(), &list, client.InNamespace(e2e.System),
		client.MatchingLabels{v1alpha1.TenantIDLabel: tenant.Status.ID, "app.kubernetes.io/component": "tenant-keys"})
	e2e.Must(t, errors.Join(err, e2e.Same(1, len(list.Items))))
	return &list.Items[0]
}

// dialAsAgent opens and closes the stream by which an agent joins the tunnel.
func dialAsAgent(t *testing.T, tenant *e2e.Tenant, token string) error {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(keyringOf(t, tenant).Data["tunnel-ca.crt"])
	connection, err := grpc.NewClient(fmt.Sprintf("passthrough:///%s:%d", tenant.Status.Tunnel.Host, tenant.Status.Tunnel.Port),
		grpc.WithTransportCredentials(credentials.NewTLS(config)), grpc.WithNoProxy())
	e2e.Must(t, err)
	defer func() { _ = connection.Close() }()
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(t.Context(), "agentID", "test", "authorization", "Bearer "+token), 20*time.Second)
	defer cancel()
	stream, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/AgentService/Connect")
	if err != nil {
		return err
	}
	if header, _ := stream.Header(); len(header.Get("serverID")) > 0 {
		return nil
	}
	return stream.RecvMsg(nil)
}

func TestRevocation(t *testing.T) {
	tenant := e2e.Create(t, e2e.Namespace(t, "revocation-"+rand.String(5)), "blue", onStore("default"), e2e.ForWorkers)
	cluster, host := tenant.Enter(t), e2e.Worker(t, "steady", project.DefaultKubernetesVersion)
	cluster.Join(t, host)
	cluster.RunWorkload(t)
	cluster.CheckTunnel(t)
	tenant.AwaitCondition(t, "KubeletsVerified=True/Available")
	onHost := func(line string) string {
		out, err := host.Run(t.Context(), "sh", "-c", line)
		e2e.Must(t, err)
		return strings.TrimSpace(out)
	}
	const nodeState = "cat /run/kubelet.pid /etc/kubernetes/pki/ca.crt; ls /var/lib/kubelet/pki"
	podState := []string{"get", "pods", "-A", "-o", "jsonpath={.items[*].metadata.uid} {.items[*].status.containerStatuses[*].restartCount}"}
	node, pods := onHost(nodeState), cluster.Kubectl(t, podState...)

	for round := range 2 {
		t.Log("the admin's kubeconfig ends, with one that its holder had signed and a watch that it holds open")
		admin := tenant.Config(t)
		user, err := clientcmd.RESTConfigFromKubeConfig([]byte(tenant.Berth(t, "kubeconfig", "--user", "second-key")))
		e2e.Must(t, errors.Join(err, greetAs(t, user)))
		open, err := kubernetes.NewForConfigOrDie(admin).CoreV1().Secrets("default").Watch(t.Context(), metav1.ListOptions{TimeoutSeconds: new(int64(3600))})
		e2e.Must(t, err)
		start, returned := time.Now(), make(chan error)
		go func() {
			_, err := e2e.Run(t, "berth", "revoke", tenant.Name, "-n", tenant.Namespace)
			returned <- err
		}()
		e2e.Eventually(t, "the refusal", func() error { return e2e.Same(true, apierrors.IsUnauthorized(greetAs(t, admin))) })
		refused := time.Since(start)
		fresh := tenant.Config(t)
		if string(fresh.CertData) == string(admin.CertData) {
			t.Error("the new kubeconfig is not published yet")
		}
		if err := errors.Join(e2e.Refused(greetAs(t, user), "Unauthorized"), e2e.Write(t, fresh, fmt.Sprint("after-", round), "kept"), <-returned); err != nil {
			t.Error(err)
		}
		t.Logf("refused after %.1f s; the command returned after %.1f s", refused.Seconds(), time.Since(start).Seconds())
		for ended := false; !ended; {
			select {
			case _, more := <-open.ResultChan():
				ended = !more
			case <-time.After(10 * time.Second):
				t.Fatal("the watch is still open")
			}
		}
		e2e.Must(t, e2e.Refused(greetAs(t, admin), "Unauthorized"))
	}

	t.Log("the node and its pods noticed nothing")
	tenant.AwaitCondition(t, "Rotating=False/Rotated")
	cluster = tenant.Enter(t)
	cluster.CheckTunnel(t)
	e2e.Must(t, errors.Join(e2e.Same(node, onHost(nodeState)), e2e.Same(pods, cluster.Kubectl(t, podState...)), tenant.AlwaysServed(2)))

	t.Log("the tunnel takes an agent's own token, and no other")
	token := onHost("cat /var/lib/kubelet/pods/*/volumes/kubernetes.io~projected/token/token")
	stranger := strings.TrimSpace(cluster.Kubectl(t, "create", "token", "default", "--audience", "berth-tunnel"))
	e2e.Must(t, errors.Join(e2e.Refused(dialAsAgent(t, tenant, stranger), "authentication token"), dialAsAgent(t, tenant, token)))

	t.Log("a kubelet with a certificate of its own making is refused")
	onHost(`sed -i '/serverTLSBootstrap/d' /var/lib/kubelet/config.yaml; kill "$(cat /run/kubelet.pid)"`)
	pod := cluster.WebPods(t)[0].Name
	e2e.Eventually(t, "the API server to refuse it", func() error {
		return e2e.Refused(cluster.API.CoreV1().Pods("default").GetLogs(pod, &corev1.PodLogOptions{Container: "talker"}).Do(t.Context()).Error(), "x509")
	})

	t.Log("the agent's token ends with its node")
	// The kubelet has just been restarted, and could still register the Node again.
	e2e.Must(t, host.Kill(t.Context()))
	cluster.Kubectl(t, "delete", "node", "steady")
	start := time.Now()
	e2e.Eventually(t, "the token to end", func() error {
		time.Sleep(time.Second)
		return e2e.Refused(dialAsAgent(t, tenant, token), "authentication token")
	})
	t.Logf("the token ended after %.0f s", time.Since(start).Seconds())
}
