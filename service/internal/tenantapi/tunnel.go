package tenantapi

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/service/internal/kube/podspec"
)

// agent is a pod of the tunnel. It is the zero value unless the pod is connected.
type agent struct{ node, template string }

func (s *session) watchAgents() {
	watcher[agent]{
		resource: s.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(metav1.NamespaceSystem),
		selector: "k8s-app=konnectivity-agent",
		digest:   digestAgent,
		trigger:  s.newTrigger("pods/kube-system/konnectivity-agent-"),
		publish:  s.publishAgents,
	}.run(s.lifetime)
}

func (s *session) publishAgents(items map[types.NamespacedName]agent, err error) {
	nodes, templates := sets.New[string](), sets.New[string]()
	for pod := range maps.Values(items) {
		if pod.node != "" {
			nodes.Insert(pod.node)
			templates.Insert(pod.template)
		}
	}
	s.mutex.Lock()
	known := &s.nodes.Kubelets
	if known.Connected == 0 && len(nodes) > 0 && known.Unreached == "" {
		known.Unreached = "it has yet to try"
		go s.reachKubelet()
	}
	known.AgentsKnown, known.Connected, known.AgentTemplates = err == nil, len(nodes), slices.Sorted(maps.Keys(templates))
	s.kubelets.connected = sets.List(nodes)
	s.mutex.Unlock()
	s.changed()
}

// reachKubelet has the API server call the connected nodes in turn, until one answers. Ready pods do not show that: the
// tunnel's Service follows them only after a moment, and a new kubelet has yet to get its certificate.
func (s *session) reachKubelet() {
	for try := 0; ; try++ {
		s.mutex.Lock()
		nodes := s.kubelets.connected
		s.mutex.Unlock()
		var unreached string
		if len(nodes) > 0 {
			ctx, cancel := context.WithTimeout(s.lifetime, requestTimeout)
			err := s.discovery.Get().AbsPath("/api/v1").Resource("nodes").Name(nodes[try%len(nodes)]).SubResource("proxy").Suffix("healthz").Do(ctx).Error()
			if cancel(); err != nil {
				unreached = explainRequest(err)
			}
		}
		s.mutex.Lock()
		known := &s.nodes.Kubelets
		if unreached == "" && len(nodes) == 0 && known.Connected > 0 {
			s.mutex.Unlock()
			continue
		}
		changed := known.Unreached != unreached
		known.Unreached = unreached
		s.mutex.Unlock()
		if changed {
			s.changed()
		}
		if unreached == "" || !sleep(s.lifetime, min(time.Duration(try+1)*100*time.Millisecond, slowestRetry)) {
			return
		}
	}
}

func digestAgent(pod *unstructured.Unstructured) agent {
	conditions, _, _ := unstructured.NestedSlice(pod.Object, "status", "conditions")
	node, _, _ := unstructured.NestedString(pod.Object, "spec", "nodeName")
	if len(node) > validation.DNS1123SubdomainMaxLength || !slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(map[string]any)
		return condition["type"] == string(corev1.PodReady) && condition["status"] == string(corev1.ConditionTrue)
	}) {
		return agent{}
	}
	return agent{node: node, template: short(pod.GetAnnotations()[podspec.TemplateAnnotation])}
}
