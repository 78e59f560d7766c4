//go:build e2e

package management_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// writer stores numbered ConfigMaps in a tenant, each through a new connection and with no retry.
type writer struct {
	mutex                sync.Mutex
	acknowledged         []string
	failed, inARow       int
	last                 time.Time
	longestWithoutAWrite time.Duration
}

func (w *writer) run(ctx context.Context, t *testing.T, config *rest.Config) {
	n := 0
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		n++
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		name := fmt.Sprint("write-", n)
		_, err := e2e.Client(t, config).CoreV1().ConfigMaps("default").Create(ctx, &corev1.ConfigMap{ObjectMeta: e2e.Named("default", name)}, metav1.CreateOptions{})
		w.mutex.Lock()
		defer w.mutex.Unlock()
		if err != nil {
			w.failed, w.inARow = w.failed+1, 0
			return
		}
		w.acknowledged, w.inARow = append(w.acknowledged, name), w.inARow+1
		w.longestWithoutAWrite, w.last = max(w.longestWithoutAWrite, time.Since(w.last)), time.Now()
	}, 200*time.Millisecond)
}

// during makes a fault, and returns once 20 writes in a row have worked in spite of it.
func (w *writer) during(t *testing.T, what string, fault func()) {
	locked := func(f func()) { w.mutex.Lock(); defer w.mutex.Unlock(); f() }
	var before int
	locked(func() { before, w.failed, w.longestWithoutAWrite = len(w.acknowledged), 0, 0 })
	fault()
	locked(func() { w.inARow = 0 })
	e2e.Eventually(t, "writes after "+what, func() (err error) {
		locked(func() { err = e2e.Same(true, w.inARow >= 20) })
		return err
	})
	locked(func() {
		t.Logf("%s: %d writes worked and %d failed; the longest gap was %.1f s", what, len(w.acknowledged)-before, w.failed, w.longestWithoutAWrite.Seconds())
	})
}

// TestLossOfANode drains one node and kills another. Each has a member of the store, and a pod of the tenant.
func TestLossOfANode(t *testing.T) {
	tenant := e2e.Create(t, e2e.Namespace(t, "loss"), "blue", throughFirstNode, func(s *v1alpha1.TenantClusterSpec) {
		s.ControlPlane.Replicas = new(int32(3))
	}).AwaitReady(t)
	w, config := &writer{last: time.Now()}, tenant.Config(t)
	ctx, stop := context.WithCancel(t.Context())
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stop()
	writing.Go(func() { w.run(ctx, t, config) })
	uses := func(node string) {
		here := func(pod corev1.Pod) bool { return pod.Spec.NodeName == node }
		e2e.Must(t, e2e.Same([]bool{true, true}, []bool{slices.ContainsFunc(tenant.Pods(t), here), slices.ContainsFunc(members(t), here)}))
	}
	whole := func() {
		e2e.AwaitStore(t, "default", "Degraded=False/Functional")
		tenant.SkipPast()
		tenant.AwaitSettled(t)
	}

	for _, node := range allNodes() {
		uses(node)
	}
	w.during(t, "a drain", func() { e2e.Kubectl(t, "drain", "node-2", "--ignore-daemonsets", "--timeout=3m") })
	e2e.AwaitStore(t, "default", "Degraded=True/UnavailablePods")
	e2e.Kubectl(t, "uncordon", "node-2")
	whole()

	uses("node-3")
	w.during(t, "a power cut", func() {
		e2e.Must(t, node(t, "node-3").Kill(t.Context()))
		e2e.Kubectl(t, "wait", "--for=condition=Ready=Unknown", "node/node-3", "--timeout=3m")
	})
	e2e.Eventually(t, "the lost node's pods to be replaced", func() error {
		left := slices.DeleteFunc(append(tenant.Pods(t), e2e.OperatorPods(t)...), func(pod corev1.Pod) bool {
			return pod.Spec.NodeName == "node-3" || pod.Status.Phase != corev1.PodRunning
		})
		return e2e.Same(4, len(left))
	})
	e2e.AwaitStore(t, "default", "Degraded=True/UnavailablePods")
	e2e.Must(t, startNodes(t.Context(), e2e.Sandbox))
	e2e.Kubectl(t, "wait", "--for=condition=Ready", "node/node-3", "--timeout=3m")
	whole()

	stop()
	writing.Wait()
	stored, err := e2e.Client(t, config).CoreV1().ConfigMaps("default").List(t.Context(), metav1.ListOptions{})
	e2e.Must(t, err)
	lost := sets.New(w.acknowledged...)
	for _, item := range stored.Items {
		lost.Delete(item.Name)
	}
	e2e.Must(t, e2e.Same(0, lost.Len()))
}
