package controllercontext

import (
	"slices"

	"berth.dev/berth/service/internal/podhealth"
)

// Workload is a tenant's Deployment and pods.
type Workload struct {
	// Exists is false when there is no Deployment.
	Exists bool
	// Refusal is why the management cluster will not create pods, such as a quota.
	Refusal string
	// Pods are in order of name, without those that have ended.
	Pods []Pod
}

// Pod is one control plane pod.
type Pod struct {
	podhealth.Health
	// Leaving is true once the pod is being deleted. It may still answer.
	Leaving bool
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
