//go:build e2e

package management_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
)

func killLeaderFault() plannedFault {
	return killFault("the operator's leader", func(t *testing.T, _ *faultRun) *corev1.Pod { return leaderPod(t) })
}

func killMemberFault(member int) plannedFault {
	return killFault("a store member", func(t *testing.T, r *faultRun) *corev1.Pod { return r.member(t, member) })
}

func killProxyFault(replica int) plannedFault {
	return killFault("a proxy", func(t *testing.T, r *faultRun) *corev1.Pod {
		return &e2e.Pods(t, e2e.System, e2e.Proxies(r.store))[replica]
	})
}

// moveFault has a tenant leave the store, and strikes as soon as the move has begun. The tenant is called back at the end of the round.
func moveFault(tenant int, interruption plannedFault) plannedFault {
	name := fmt.Sprintf("move %s, and %s", faultTenants[tenant], interruption.name)
	return plannedFault{name: name, lasts: max(interruption.lasts, 20*time.Second), strike: func(t *testing.T, r *faultRun) func() {
		moved := r.witnesses[tenant].Tenant
		moved.Edit(t, `{"dataStore": {"name": "default"}}`)
		moved.AwaitCondition(t, "Moving=True/Moving")
		heal := interruption.strike(t, r)
		return func() {
			if heal != nil {
				heal()
			}
			moved.Edit(t, `{"dataStore": {"name": %q}}`, r.store.Name)
			r.awaitRecovery(t)
			moved.AwaitCondition(t, "Moving=False/Moved", "DataStore "+r.store.Name)
		}
	}}
}

func killControlPlaneFault(tenant int) plannedFault {
	return killFault("the control plane of "+faultTenants[tenant], func(t *testing.T, r *faultRun) *corev1.Pod { return r.controlPlane(t, tenant) })
}

// killFault sends SIGKILL to each container. The first time, the kubelet starts them again in
// place. After that the pod is also deleted, or the run would mostly wait out the kubelet's backoff.
func killFault(what string, choose func(*testing.T, *faultRun) *corev1.Pod) plannedFault {
	return plannedFault{name: "kill " + what, strike: func(t *testing.T, r *faultRun) func() {
		pod := choose(t, r)
		e2e.Must(t, signal(t, pod, syscall.SIGKILL))
		if e2e.Restarts([]corev1.Pod{*pod}) > 0 {
			e2e.Must(t, e2e.Management.Delete(t.Context(), pod, client.GracePeriodSeconds(1)))
		}
		return nil
	}}
}

// clockJumpFault is simulated, since Linux has one wall clock for all processes. A program that is frozen finds its clocks past any lease when it goes on.
func clockJumpFault(what string, choose func(*testing.T, *faultRun) *corev1.Pod) plannedFault {
	return plannedFault{name: "jump the clock of " + what, lasts: 20 * time.Second, strike: func(t *testing.T, r *faultRun) func() {
		pod := choose(t, r)
		e2e.Must(t, signal(t, pod, syscall.SIGSTOP))
		// The kubelet may have killed it meanwhile.
		return func() { _ = signal(t, pod, syscall.SIGCONT) }
	}}
}

// signal returns the error of the first container. The others may have ended by themselves, on losing that one.
func signal(t *testing.T, pod *corev1.Pod, sig syscall.Signal) error {
	var errs []error
	for _, container := range pod.Spec.Containers {
		errs = append(errs, node(t, pod.Spec.NodeName).Signal(t.Context(), pod.Namespace, pod.Name, container.Name, sig))
	}
	return errs[0]
}

// cutStoreFault leaves the members their quorum and their probes, so nothing but its clients can tell.
func cutStoreFault(lasts time.Duration) plannedFault {
	return plannedFault{name: "cut the store off for " + lasts.String(), lasts: lasts, strike: func(t *testing.T, r *faultRun) func() {
		return isolate(t, r.memberAddresses(t)...)
	}}
}

func cutMemberFault(member int, lasts time.Duration) plannedFault {
	return plannedFault{name: "cut a store member off for " + lasts.String(), lasts: lasts, strike: func(t *testing.T, r *faultRun) func() {
		return isolate(t, r.memberAddresses(t)[member])
	}}
}

func isolate(t *testing.T, addresses ...string) (heal func()) {
	for _, name := range allNodes() {
		e2e.Must(t, node(t, name).IsolatePods(t.Context(), addresses...))
	}
	return func() {
		for _, name := range allNodes() {
			e2e.Must(t, node(t, name).ReconnectPods(t.Context()))
		}
	}
}

func cutNodeFault(name string, lasts time.Duration) plannedFault {
	const rules = `iptables -w -t mangle "$1" PREROUTING -i eth0 -j DROP; iptables -w -t mangle "$1" POSTROUTING -o eth0 -j DROP`
	return plannedFault{name: "cut " + name + " off for " + lasts.String(), lasts: lasts, strike: func(t *testing.T, _ *faultRun) func() {
		shell(t, name, rules, "--insert")
		return func() { shell(t, name, rules, "--delete") }
	}}
}

func fillDisksFault(nodes []string, lasts time.Duration) plannedFault {
	return plannedFault{name: fmt.Sprint("fill the store's disk on ", nodes), lasts: lasts, strike: func(t *testing.T, _ *faultRun) func() {
		for _, name := range nodes {
			shell(t, name, `cat /dev/zero 2>&1 >"$1/filler" | grep "No space left"`, diskPath)
		}
		return func() {
			for _, name := range nodes {
				shell(t, name, `rm "$1/filler"`, diskPath)
			}
		}
	}}
}

// loseNodeFault keeps the node off until Kubernetes has begun to replace its pods.
func loseNodeFault() plannedFault {
	return plannedFault{name: "cut the power of node-3", lasts: 90 * time.Second, strike: func(t *testing.T, _ *faultRun) func() {
		e2e.Must(t, node(t, "node-3").Kill(t.Context()))
		return func() { e2e.Must(t, startNodes(t.Context(), e2e.Sandbox)) }
	}}
}

func restartManagementFault() plannedFault {
	return plannedFault{name: "restart the management API server", strike: func(t *testing.T, _ *faultRun) func() {
		e2e.Must(t, e2e.Sandbox.RestartAPIServer(t.Context()))
		return nil
	}}
}

func leaderPod(t *testing.T) *corev1.Pod {
	holder := e2e.Get(t, &coordinationv1.Lease{ObjectMeta: e2e.Named(e2e.System, "berth")}).Spec.HolderIdentity
	pod, _, _ := strings.Cut(*holder, "_")
	return e2e.Get(t, &corev1.Pod{ObjectMeta: e2e.Named(e2e.System, pod)})
}

func (r *faultRun) member(t *testing.T, number int) *corev1.Pod {
	return &e2e.Pods(t, e2e.System, r.members())[number]
}

func (r *faultRun) controlPlane(t *testing.T, tenant int) *corev1.Pod {
	return &r.witnesses[tenant].Tenant.Pods(t)[0]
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
