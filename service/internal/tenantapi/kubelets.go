package tenantapi

import (
	"crypto/sha256"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
)

// Kubelets is what is known of the credentials of a tenant's nodes. It is watched from the first Node on.
type Kubelets struct {
	// Refusal says why a kubelet gets no serving certificate, if one does not.
	Refusal string
	// AgentsKnown is false until the tunnel's agents have been listed.
	AgentsKnown bool
	// Connected counts the nodes whose agent is connected, and AgentTemplates are those agents' templates.
	Connected      int
	AgentTemplates []string
	// Unreached says why the API server has not called a kubelet through the tunnel since the first agent connected, if it has not.
	Unreached string
}

// Serving is what a kubelet's serving certificate depends on.
type Serving struct {
	// CA is the fingerprint of the CA that signed it, or empty if none is known to have.
	CA string
	// Addresses is a digest of the Node's.
	Addresses string
}

// kubeletWork is a session's state of the work on nodes' credentials.
type kubeletWork struct {
	start    sync.Once
	requests map[types.NamespacedName]servingRequest
	// failure is why the requests are not known.
	failure      string
	due, running bool
	// connected names the nodes whose agent is connected.
	connected []string
}

func servingOf(node *unstructured.Unstructured) Serving {
	var serving Serving
	if addresses := addressesOf(node); len(addresses) > 0 {
		serving.Addresses = naming.Digest(8, addresses)
	}
	if ca := node.GetAnnotations()[v1alpha1.NodeServingCAAnnotation]; len(ca) == 2*sha256.Size {
		serving.CA = strings.ToLower(ca)
	}
	return serving
}

// checkKubelets is called whenever the Nodes have changed and there is one.
func (s *session) checkKubelets() {
	s.kubelets.start.Do(func() {
		go s.watchServingRequests()
		go s.watchAgents()
	})
	s.wakeApprover()
}
