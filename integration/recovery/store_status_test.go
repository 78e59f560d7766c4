//go:build e2e

package recovery_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestStoreStatus follows one store of three, and a tenant that does it no harm.
func TestStoreStatus(t *testing.T) {
	s := startCaredStoreOf(t, 3, "256Mi")
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"nodes that only seem lost restart no member", s.doubtNodes},
		{"new tuning restarts the followers, and fails no write", s.retune},
		{"two members stop", s.loseQuorum},
		{"a neighbour fills the store", s.fill},
	} {
		if !t.Run(stage.name, stage.run) {
			return
		}
	}
}

// doubtNodes simulates Kubernetes' node controller, which marks a silent node's pods as unready. The kubelet takes that back.
func (s *caredStore) doubtNodes(t *testing.T) {
	uids := func() (found []types.UID) {
		for _, pod := range s.readyPods(t) {
			found = append(found, pod.UID)
		}
		return found
	}
	pods, before := s.readyPods(t), uids()
	unready := client.RawPatch(types.StrategicMergePatchType, []byte(`{"status": {"conditions": [{"type": "Ready", "status": "False"}]}}`))
	s.await(t, "the pods to count as unready", func(status v1alpha1.DataStoreStatus) error {
		for i := range pods {
			e2e.Must(t, e2e.Management.Status().Patch(t.Context(), &pods[i], unready))
		}
		return e2e.Same(true, slices.ContainsFunc(status.Members, func(m v1alpha1.StoreMember) bool { return !m.Ready }))
	})
	s.awaitWhole(t, 3)
	e2e.Must(t, e2e.Same(before, uids()))
}

// retune simulates an upgrade of Berth, by taking from the pods the stamp that those of 0.2.0 lack.
func (s *caredStore) retune(t *testing.T) {
	before := s.readyPods(t)
	leader := before[slices.IndexFunc(before, func(pod corev1.Pod) bool {
		status, err := etcdserverpb.NewMaintenanceClient(s.dialMember(t, &pod).ActiveConnection()).Status(t.Context(), &etcdserverpb.StatusRequest{})
		e2e.Must(t, err)
		return status.Leader == status.Header.MemberId
	})]

	api := e2e.Client(t, s.tenant.Config(t)).CoreV1().RESTClient()
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	var writes atomic.Int64
	defer writers.Wait()
	defer stop()
	for range 3 {
		writers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
				body := &corev1.ConfigMap{ObjectMeta: e2e.Named("default", fmt.Sprint("n", writes.Add(1)))}
				if err := api.Post().Namespace("default").Resource("configmaps").Body(body).MaxRetries(0).Do(t.Context()).Error(); err != nil {
					t.Errorf("a write failed: %v", err)
				}
			}
		})
	}
	// The leader comes first, so that no state in between looks like the end.
	for _, pod := range slices.Concat([]corev1.Pod{leader}, before) {
		e2e.Patch(t, &pod, `{"metadata": {"annotations": {"berth.dev/tuning": null}}}`)
	}
	e2e.Eventually(t, "the followers to be replaced", func() error {
		var kept []string
		ready := s.readyPods(t)
		for _, pod := range ready {
			if slices.ContainsFunc(before, func(old corev1.Pod) bool { return old.UID == pod.UID }) {
				kept = append(kept, pod.Name)
			}
		}
		return errors.Join(e2e.Same(3, len(ready)), e2e.Same([]string{leader.Name}, kept))
	})
	e2e.AwaitStore(t, s.Name, "Reconciling=False/RestartPending", leader.Name)
	stop()
	writers.Wait()
	t.Logf("%d writes were made meanwhile", writes.Load())

	e2e.Must(t, e2e.Management.Delete(t.Context(), &leader))
	s.awaitWhole(t, 3)
}

func (s *caredStore) loseQuorum(t *testing.T) {
	members := s.Status.Members
	signal := func(signal syscall.Signal) {
		for _, member := range members[1:] {
			e2e.Must(t, e2e.Sandbox.Management().Signal(t.Context(), e2e.System, member.Name, "etcd", signal))
		}
	}
	signal(syscall.SIGSTOP)
	down := "Quorum is lost: 2 of 3 members are down: " + members[1].Name + ", " + members[2].Name + "."
	s.await(t, "every pod to be unready", func(status v1alpha1.DataStoreStatus) error {
		return errors.Join(
			e2e.Same(false, slices.ContainsFunc(status.Members, func(m v1alpha1.StoreMember) bool { return m.Ready })),
			e2e.HasCondition(status.Conditions, "Ready=False/QuorumLost", down),
			e2e.HasCondition(status.Conditions, "Degraded=True/QuorumLost", down))
	})
	s.awaitTenant(t, "Ready=False/DataStoreUnavailable", down)
	signal(syscall.SIGCONT)
	s.awaitWhole(t, 3)
	s.awaitTenant(t, "Ready=True/Provisioned")
}

func (s *caredStore) fill(t *testing.T) {
	root, filler := s.dialMember(t, &s.readyPods(t)[0]), strings.Repeat("x", 1<<20)
	// The first alarm may be cured by dropping history.
	s.await(t, "a full store", func(status v1alpha1.DataStoreStatus) error {
		for range 4 {
			_, _ = root.Put(t.Context(), "ballast/"+rand.String(8), filler)
		}
		return e2e.HasCondition(status.Conditions, "Stalled=True/StoreFull")
	})
	s.awaitTenant(t, "Ready=False/DataStoreUnavailable", "StoreFull")
	e2e.Must(t, e2e.Refused(e2e.Write(t, s.tenant.Config(t), "while", "full"), "space exceeded"))

	_, err := root.Delete(t.Context(), "ballast/", clientv3.WithPrefix())
	e2e.Must(t, err)
	s.awaitTenant(t, "Ready=True/Provisioned")
	e2e.Eventually(t, "a write", func() error { return e2e.Write(t, s.tenant.Config(t), "after-"+rand.String(8), "room") })
}

func (s *caredStore) awaitTenant(t *testing.T, want string, parts ...string) {
	t.Helper()
	e2e.Eventually(t, "the tenant", func() error {
		return e2e.HasCondition(e2e.Get(t, s.tenant.DeepCopy()).Status.Conditions, want, parts...)
	})
}
