//go:build e2e

package recovery_test

import (
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
)

var faultTenants = []string{"red", "green", "blue"}

// plannedFault strikes delay after the one before it. A cut heals with its round, no sooner than lasts.
type plannedFault struct {
	name         string
	delay, lasts time.Duration
	strike       func(*testing.T, *faultRun)
}

// planFaults deals a fixed number of each kind into rounds. The faults of a round overlap.
func planFaults(seed uint64) [][]plannedFault {
	random := rand.New(rand.NewPCG(seed, seed))
	rounds := make([][]plannedFault, 8)
	deal := func(count int, f func() plannedFault) {
		for _, i := range random.Perm(len(rounds))[:count] {
			next := f()
			next.delay = time.Duration(random.IntN(2000)) * time.Millisecond
			rounds[i] = append(rounds[i], next)
		}
	}
	deal(6, killLeaderFault)
	deal(7, func() plannedFault { return killMemberFault(random.IntN(3)) })
	for tenant := range faultTenants {
		deal(3, func() plannedFault { return killControlPlaneFault(tenant) })
	}
	for _, round := range rounds {
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
	}
	deal(1, func() plannedFault { return cutMemberFault(random.IntN(3), 15*time.Second) })
	deal(2, func() plannedFault { return cutStoreFault(time.Duration(5+random.IntN(6)) * time.Second) })
	// These come last in their rounds, since the others need the management API to find their pods.
	deal(3, restartManagementFault)

	// The hardest case for the limit: the leader dies before it has reported an outage that goes on.
	leader := killLeaderFault()
	leader.delay = time.Duration(2+random.IntN(6)) * time.Second
	rounds = append(rounds, []plannedFault{cutStoreFault(staleReadyLimit + 10*time.Second), leader})
	random.Shuffle(len(rounds), func(i, j int) { rounds[i], rounds[j] = rounds[j], rounds[i] })
	return rounds
}

func killLeaderFault() plannedFault {
	return plannedFault{name: "kill the operator's leader", strike: func(t *testing.T, _ *faultRun) {
		holder := e2e.Get(t, &coordinationv1.Lease{ObjectMeta: e2e.Named(e2e.System, "berth")}).Spec.HolderIdentity
		pod, _, _ := strings.Cut(*holder, "_")
		crashPod(t, e2e.Get(t, &corev1.Pod{ObjectMeta: e2e.Named(e2e.System, pod)}))
	}}
}

func killMemberFault(member int) plannedFault {
	return plannedFault{name: "kill a store member", strike: func(t *testing.T, r *faultRun) {
		crashPod(t, &e2e.Pods(t, e2e.System, r.members())[member])
	}}
}

func killControlPlaneFault(tenant int) plannedFault {
	return plannedFault{name: "kill the control plane of " + faultTenants[tenant], strike: func(t *testing.T, r *faultRun) {
		crashPod(t, &r.witnesses[tenant].tenant.Pods(t)[0])
	}}
}

// cutStoreFault leaves the members their quorum and their probes, so nothing but its clients can tell.
func cutStoreFault(lasts time.Duration) plannedFault {
	return plannedFault{name: "cut the store off for " + lasts.String(), lasts: lasts, strike: func(t *testing.T, r *faultRun) {
		e2e.Must(t, e2e.Sandbox.Management().IsolatePods(t.Context(), r.memberAddresses(t)...))
	}}
}

func cutMemberFault(member int, lasts time.Duration) plannedFault {
	return plannedFault{name: "cut a store member off for " + lasts.String(), lasts: lasts, strike: func(t *testing.T, r *faultRun) {
		e2e.Must(t, e2e.Sandbox.Management().IsolatePods(t.Context(), r.memberAddresses(t)[member]))
	}}
}

func restartManagementFault() plannedFault {
	return plannedFault{name: "restart the management API server", strike: func(t *testing.T, _ *faultRun) {
		e2e.Must(t, e2e.Sandbox.RestartAPIServer(t.Context()))
	}}
}

// memberAddresses waits for a member that was just replaced, which would otherwise escape a cut.
func (r *faultRun) memberAddresses(t *testing.T) (addresses []string) {
	e2e.Eventually(t, "the members' addresses", func() error {
		addresses = nil
		for _, pod := range e2e.Pods(t, e2e.System, r.members()) {
			if pod.Status.PodIP != "" {
				addresses = append(addresses, pod.Status.PodIP)
			}
		}
		return e2e.Same(3, len(addresses))
	})
	return addresses
}

// crashPod sends SIGKILL to each container. The first time, the kubelet starts them again in
// place. After that the pod is also deleted, or the run would mostly wait out the kubelet's backoff.
func crashPod(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	for i, container := range pod.Spec.Containers {
		// The others may have ended by themselves, on losing the first.
		if err := e2e.Sandbox.Management().Signal(t.Context(), pod.Namespace, pod.Name, container.Name, syscall.SIGKILL); i == 0 {
			e2e.Must(t, err)
		}
	}
	if e2e.Restarts([]corev1.Pod{*pod}) > 0 {
		e2e.Must(t, e2e.Management.Delete(t.Context(), pod, client.GracePeriodSeconds(1)))
	}
}
