package controllercontext

import (
	"slices"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/tenantapi"
)

// Workload is a tenant's Deployment and pods.
type Workload struct {
	// Exists is false when there is no Deployment.
	Exists bool
	// ScaledUp is true when it asks for pods.
	ScaledUp bool
	// Refusal is why the management cluster will not create pods, such as a quota.
	Refusal string
	// Pods are in order of name, without those that have ended.
	Pods []Pod
	// Clearing is true while a pod that has ended is being deleted. That takes a moment.
	Clearing bool
}

// Pod is one control plane pod.
type Pod struct {
	podhealth.Health
	// Leaving is true once the pod is being deleted. It may still answer.
	Leaving bool
	// Ran is true if its API server has started, and so may have written to the data.
	Ran bool
	// Direct is true if Berth 0.2.0 made it, so that it does not use the store's proxy.
	Direct bool
	// Candidates are its controller manager and scheduler, as far as they run.
	Candidates []tenantapi.Candidate
	// Version, Hosts and Template are from the pod's annotations.
	Version  string
	Hosts    []string
	Template string
}

// Ready returns the pods that take new requests.
func (w Workload) Ready() []Pod {
	return slices.DeleteFunc(slices.Clone(w.Pods), func(p Pod) bool { return p.Leaving || !p.Ready })
}

// Serves reports whether every pod that could answer has host in its certificate.
func (w Workload) Serves(host string) bool {
	return len(w.Ready()) > 0 && !slices.ContainsFunc(w.Pods, func(p Pod) bool { return !slices.Contains(p.Hosts, host) })
}

// AllRun reports whether no pod is of another version, and some pod is of this one.
func (w Workload) AllRun(version string) bool {
	return len(w.Pods) > 0 && !slices.ContainsFunc(w.Pods, func(p Pod) bool { return p.Version != version })
}

// Settled returns the pods' version if enough are ready, none is not, and all run the same. Otherwise it returns "".
func (w Workload) Settled(replicas int32) string {
	if ready := len(w.Ready()); ready == 0 || ready < int(replicas) || ready < len(w.Pods) || !w.AllRun(w.Pods[0].Version) {
		return ""
	}
	return w.Pods[0].Version
}

// Highest returns the newest of a version and those that have run in the pods.
func (w Workload) Highest(version string) string {
	for _, pod := range w.Pods {
		if (pod.Ran || pod.Ready) && kubeversion.Compare(pod.Version, version) > 0 {
			version = pod.Version
		}
	}
	return version
}
