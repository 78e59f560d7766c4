package tenantapi

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Nodes is what is known of a tenant's Nodes. With neither Known nor a Failure, the first answer is on its way.
type Nodes struct {
	Known   bool
	Failure string
	// Items are in order of name.
	Items []Node
	// Kubelets is the state of the nodes' own credentials.
	Kubelets Kubelets
}

// Node is what Berth needs to know of one Node.
type Node struct {
	Name string
	// Version is the kubelet's, without a vendor's suffix. It is empty if the Node reports none.
	Version string
	Ready   bool
	// CA is the fingerprint of the CA that the node says it has moved to.
	CA      string
	Serving Serving
	Pooled
}

// Pooled is what is known only of a Node that a pool joined.
type Pooled struct {
	PoolID, ClaimID string
	// Settings is the digest of its [NodeSettings].
	Settings string
	// Cordoned is true while Berth's own cordon is on it.
	Cordoned bool
	// Own is true for a pod or a microVM.
	Own bool
	// Since is when Ready last changed, in Unix time.
	Since int64
}

// Serves reports whether a pool may count on the Node.
func (n Node) Serves() bool { return n.Ready && !n.Cordoned }

const maxNamed = 10

// Names lists the nodes that match, with their versions, or returns "".
func (n Nodes) Names(match func(Node) bool) string {
	var names []string
	for _, node := range n.Items {
		if match(node) {
			names = append(names, strings.TrimSuffix(node.Name+" ("+node.Version+")", " ()"))
		}
	}
	return firstFew(names)
}

func firstFew(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, ", ")
}

var kubeletRelease = regexp.MustCompile(`^v\d{1,3}\.\d{1,3}\.\d{1,3}`)

// Nodes implements [Tenants].
func (s *Sessions) Nodes(tenant types.NamespacedName) Nodes {
	current := s.session(tenant)
	if current == nil {
		return Nodes{}
	}
	current.mutex.Lock()
	defer current.mutex.Unlock()
	return current.nodes
}

func (s *session) watchNodes() {
	watcher[Node]{
		resource: s.dynamic.Resource(nodesResource),
		digest:   digestNode,
		trigger:  s.newTrigger("minions/"),
		publish: func(items map[types.NamespacedName]Node, err error) {
			nodes := Nodes{Known: err == nil, Items: slices.SortedFunc(maps.Values(items), func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })}
			if errors.Is(err, errTooMany) {
				nodes.Failure = err.Error()
			} else if err != nil {
				nodes.Failure = explainRequest(err)
			}
			s.mutex.Lock()
			if len(s.nodes.Items) == 0 && len(items) > 0 {
				// From now on, a workload without pods has a cause that is worth looking for.
				for _, a := range s.appliers {
					a.wake()
				}
			}
			nodes.Kubelets = s.nodes.Kubelets
			s.nodes = nodes
			s.mutex.Unlock()
			if len(items) > 0 {
				s.checkKubelets()
			}
			s.changed()
		},
	}.run(s.lifetime)
}

func digestNode(object *unstructured.Unstructured) Node {
	version, _, _ := unstructured.NestedString(object.Object, "status", "nodeInfo", "kubeletVersion")
	// The copy lets go of a long text that the match points into.
	node := Node{Name: object.GetName(), Version: strings.Clone(kubeletRelease.FindString(version))}
	if ca := object.GetAnnotations()[v1alpha1.NodeCAAnnotation]; len(ca) == 2*sha256.Size {
		node.CA = strings.ToLower(ca)
	}
	node.Serving = servingOf(object)
	var typed corev1.Node
	if convertWithoutSizes(object, &typed) != nil {
		return node
	}
	ready := readiness(&typed)
	node.Ready = ready.Status == corev1.ConditionTrue
	if typed.Labels[v1alpha1.ClaimIDLabel] != "" || metav1.HasAnnotation(typed.ObjectMeta, settingsAnnotation) {
		node.Pooled = Pooled{
			PoolID: short(typed.Labels[v1alpha1.PoolIDLabel]), ClaimID: short(typed.Labels[v1alpha1.ClaimIDLabel]), Settings: settingsOf(&typed).Digest(),
			Cordoned: metav1.HasAnnotation(typed.ObjectMeta, cordonAnnotation), Since: ready.LastTransitionTime.Unix(),
			Own: typed.Labels[v1alpha1.NodeKindLabel] != "",
		}
	}
	return node
}

func short(label string) string {
	return strings.Clone(label[:min(len(label), validation.LabelValueMaxLength)])
}

func readiness(node *corev1.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{}
}
