//go:build e2e

package recovery_test

import (
	"bufio"
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

const shortLife = 2 * time.Minute

func shortLeaves(s *spec) { s.Certificates.LeafLifetime = &metav1.Duration{Duration: shortLife} }

// refusals follows the log of each API server that a tenant gets. It returns a function
// that gives how many there were, and the lines about requests that they answered with 401.
func refusals(t *testing.T, tenant *e2e.Tenant) func() (servers int, lines []string) {
	config, err := clientcmd.BuildConfigFromFlags("", e2e.Sandbox.Kubeconfig())
	e2e.Must(t, err)
	pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods(tenant.Namespace)
	selector := v1alpha1.TenantIDLabel + "=" + tenant.Status.ID + ",app.kubernetes.io/component=control-plane"
	var mutex sync.Mutex
	var found []string
	followed := map[types.UID]bool{}

	go wait.UntilWithContext(t.Context(), func(ctx context.Context) {
		list, err := pods.List(ctx, metav1.ListOptions{LabelSelector: selector})
		for i := 0; err == nil && i < len(list.Items); i++ {
			pod := &list.Items[i]
			if followed[pod.UID] {
				continue
			}
			// The log cannot be read before the container runs, and is then read from its start.
			log, err := pods.GetLogs(pod.Name, &corev1.PodLogOptions{Container: "kube-apiserver", Follow: true}).Stream(ctx)
			if err != nil {
				continue
			}
			mutex.Lock()
			followed[pod.UID] = true
			mutex.Unlock()
			go func() {
				defer func() { _ = log.Close() }()
				for lines := bufio.NewScanner(log); lines.Scan(); {
					if strings.Contains(lines.Text(), "Unable to authenticate the request") {
						mutex.Lock()
						found = append(found, lines.Text())
						mutex.Unlock()
					}
				}
			}()
		}
	}, 2*time.Second)
	return func() (int, []string) {
		mutex.Lock()
		defer mutex.Unlock()
		return len(followed), found
	}
}

func TestShortLeaves(t *testing.T) {
	t.Parallel()
	tenant := e2e.Create(t, e2e.Namespace(t, "leaves-"+rand.String(5)), "blue", onStore("default"), e2e.ForWorkers, shortLeaves)
	cluster := tenant.Enter(t)
	start, first, refused, ready := time.Now(), tenant.Config(t), refusals(t, tenant), len(tenant.States())
	cluster.Join(t, e2e.Worker(t, "leaves", project.DefaultKubernetesVersion))

	for time.Since(start) < 3*shortLife {
		e2e.Must(t, e2e.Write(t, tenant.Config(t), rand.String(8), "with the kubeconfig of the moment"))
		time.Sleep(5 * time.Second)
	}
	// The tunnel and the kubelet's client have had new certificates too.
	e2e.Eventually(t, "the kubelet to answer", func() error {
		return e2e.Client(t, tenant.Config(t)).CoreV1().RESTClient().Get().AbsPath("/api/v1/nodes/leaves/proxy/healthz").Do(t.Context()).Error()
	})
	servers, lines := refused()
	t.Logf("%d API servers in %s", servers, time.Since(start).Round(time.Second))
	e2e.Must(t, errors.Join(e2e.Same(true, servers >= 5), e2e.Same(nil, lines)))
	for _, state := range tenant.States()[ready:] {
		e2e.Must(t, e2e.HasCondition(state.Status.Conditions, "Ready=True/Provisioned"))
	}

	t.Log("the first kubeconfig has run out, and the logs show it")
	e2e.Eventually(t, "a refusal in the log", func() error {
		err := e2e.Refused(e2e.Write(t, first, "late", "refused"), "Unauthorized")
		_, lines := refused()
		return errors.Join(err, e2e.Mentions(strings.Join(lines, "\n"), "expired"))
	})
}

func TestHibernationPastTheLeaves(t *testing.T) {
	t.Parallel()
	tenant := e2e.Create(t, e2e.Namespace(t, "asleep-"+rand.String(5)), "blue", onStore("default"), shortLeaves).AwaitReady(t)
	e2e.Must(t, e2e.Write(t, tenant.Config(t), "before", "kept"))
	tenant.Berth(t, "hibernate")
	// Berth would renew the leaves meanwhile. The pause stands for an operator that is away.
	tenant.Berth(t, "pause")
	end := e2e.Get(t, tenant.DeepCopy()).Status.Certificates.ExpiresAt
	time.Sleep(time.Until(end.Add(time.Second)))

	refused := refusals(t, tenant)
	e2e.Patch(t, tenant.TenantCluster, `{"metadata": {"annotations": {%q: null}}, "spec": {"hibernated": false}}`, v1alpha1.PausedAnnotation)
	tenant.AwaitSettled(t)
	e2e.Must(t, e2e.Holds(t, tenant.Config(t), "before", "kept"))
	e2e.Eventually(t, "one API server, and no refusal", func() error {
		servers, lines := refused()
		return errors.Join(e2e.Same(1, servers), e2e.Same(nil, lines))
	})
	e2e.Must(t, e2e.Same(0, e2e.Restarts(e2e.Pods(t, tenant.Namespace, client.MatchingLabels{}))))
	e2e.Must(t, e2e.Same([]v1alpha1.TenantPhase{"Provisioning", "Ready", "Hibernated", "Ready"}, tenant.Phases()))
}
