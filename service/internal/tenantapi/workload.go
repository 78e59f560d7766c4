package tenantapi

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Workload is the answer to a search for one. With neither field set, there is none.
type Workload struct {
	// Pod is the first that was found, as NAMESPACE/NAME.
	Pod     string
	Failure string
}

type workloadSearch struct {
	round  string
	answer *Workload
}

// Workload implements [Tenants].
func (s *Sessions) Workload(tenant types.NamespacedName, round string) (Workload, bool) {
	current := s.session(tenant)
	if current == nil || current.dynamic == nil {
		return Workload{}, false
	}
	current.mutex.Lock()
	defer current.mutex.Unlock()
	if search := current.workload; search.round == round && search.answer != nil {
		return *search.answer, true
	} else if search.round == round {
		return Workload{}, false
	}
	current.workload = workloadSearch{round: round}
	go func() {
		defer current.changed()
		answer := current.findWorkload()
		current.mutex.Lock()
		defer current.mutex.Unlock()
		if current.workload.round == round {
			current.workload.answer = &answer
		}
	}()
	return Workload{}, false
}

// findWorkload passes over what makes a node a node: the pods of kube-system, and those that a DaemonSet runs on the node's own network, as a CNI does.
func (s *session) findWorkload() Workload {
	ctx, cancel := context.WithTimeout(s.lifetime, 6*requestTimeout)
	defer cancel()
	options := metav1.ListOptions{Limit: 50, FieldSelector: "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed,metadata.namespace!=kube-system"}
	for {
		pods, err := s.dynamic.Resource(podsResource).List(ctx, options)
		if err != nil {
			return Workload{Failure: explainRequest(err)}
		}
		for _, pod := range pods.Items {
			hostNetwork, _, _ := unstructured.NestedBool(pod.Object, "spec", "hostNetwork")
			if owner := metav1.GetControllerOf(&pod); !hostNetwork || owner == nil || owner.Kind != "DaemonSet" {
				return Workload{Pod: short(pod.GetNamespace()) + "/" + short(pod.GetName())}
			}
		}
		if options.Continue = pods.GetContinue(); options.Continue == "" {
			return Workload{}
		}
	}
}
