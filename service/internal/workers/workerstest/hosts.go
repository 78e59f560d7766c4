package workerstest

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// Free adds hosts that a pool may claim, and returns the last. A name's first letter is the failure domain.
func (w *World) Free(names ...string) (host *v1alpha1.Host) {
	for _, name := range names {
		host = &v1alpha1.Host{ObjectMeta: named(name), Spec: v1alpha1.HostSpec{FailureDomain: name[:1]}}
		host.Status = v1alpha1.HostStatus{
			Phase: v1alpha1.HostAvailable, Machine: &v1alpha1.Machine{}, Conditions: []metav1.Condition{condition(v1alpha1.ConditionReachable, true, time.Hour)},
		}
		w.Hosts = append(w.Hosts, host)
	}
	return host
}

// Member adds hosts whose claims came to a step a minute ago, each joined and with a Ready Node. It returns the last.
func (w *World) Member(step v1alpha1.ClaimStep, names ...string) (host *v1alpha1.Host) {
	for _, name := range names {
		host = w.Free(name)
		id := "claim-" + name
		host.Status.Phase, host.Status.Agent = v1alpha1.HostJoined, v1alpha1.AgentStatus{ClaimID: id, Version: Version}
		host.Status.Claim = &v1alpha1.HostClaim{
			ID: id, Owner: poolkey.Owner(w.Pool), ClusterName: "blue", Step: step, Since: metav1.NewTime(Now.Add(-time.Minute)),
			NodeName: name, Version: Version, NodeLabels: poolkey.NodeLabels(w.Pool, host, id),
		}
		w.Workers.Register(host)
	}
	return host
}

// Behind puts members on the version before, with the next one fetched.
func (w *World) Behind(hosts ...*v1alpha1.Host) {
	for _, host := range hosts {
		status := &host.Status
		status.Claim.Version, status.Claim.NextVersion, status.Agent.Version, status.Agent.Fetched = Older, Version, Older, Version
		w.Workers.Node(host.Name).Version = Older
	}
}

// Silence makes a host's agent unreachable, and its Node unready, since some time ago.
func (w *World) Silence(host *v1alpha1.Host, ago time.Duration) {
	host.Status.Phase, host.Status.Conditions = v1alpha1.HostUnreachable, []metav1.Condition{condition(v1alpha1.ConditionReachable, false, ago)}
	if node := w.Workers.Node(host.Name); node != nil {
		node.Ready = false
	}
}
