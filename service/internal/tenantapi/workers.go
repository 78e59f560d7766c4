package tenantapi

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// Worker is a host's stay in a tenant.
type Worker struct {
	Tenant            types.NamespacedName
	NodeName, ClaimID string
	// IgnoreBudgets is for a tenant that is ending, whose pods have nowhere to go. A drain then deletes them, with their grace periods.
	IgnoreBudgets bool
	// KeepsNode is for a worker that can join while its claim has a Node. An invitation then leaves that Node, and so its pods.
	KeepsNode bool
}

// Invitation is what kubeadm needs, beside the address.
type Invitation struct {
	CA, Token string
}

// Workers acts on the Nodes of pools, through the session of a connected tenant. Those that take a
// context wait for the tenant, so they belong in a job. Each can be called again at any time.
type Workers interface {
	// Nodes returns a tenant's Nodes.
	Nodes(tenant types.NamespacedName) Nodes
	// Notify adds a function to call when there is news of a tenant. It must come before the first connection.
	Notify(changed func(tenant types.NamespacedName))
	// Invite removes a Node of the worker's name that an earlier try or claim left, and makes a token in place of any earlier one.
	Invite(ctx context.Context, w Worker) (Invitation, error)
	// Uninvite ends the worker's token.
	Uninvite(ctx context.Context, w Worker) error
	// Settle gives the Node its settings, and lifts a cordon of Berth's.
	Settle(ctx context.Context, w Worker, settings NodeSettings) error
	// Drain cordons the Node and evicts its pods. Until they are gone, it returns a waiting error that names one.
	Drain(ctx context.Context, w Worker) error
	// Remove deletes the Node, if it is the claim's.
	Remove(ctx context.Context, w Worker) error
}

var (
	nodesResource   = corev1.SchemeGroupVersion.WithResource("nodes")
	podsResource    = corev1.SchemeGroupVersion.WithResource("pods")
	secretsResource = corev1.SchemeGroupVersion.WithResource("secrets")
)

// within runs work in a tenant's session, and puts the errors of its requests in Berth's own words.
func (s *Sessions) within(ctx context.Context, w Worker, verb string, work func(context.Context, *session) error) error {
	current := s.session(w.Tenant)
	if current == nil || current.dynamic == nil {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "tenant %s does not answer", w.Tenant.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	err := work(ctx, current)
	if _, classed := errors.AsType[*chain.Error](err); classed || err == nil {
		return err
	} else if apierrors.IsConflict(err) {
		return chain.Waiting(v1alpha1.ReasonPending, "Node %s changed meanwhile", w.NodeName)
	}
	return chain.Waiting(v1alpha1.ReasonApplyFailed, "cannot %s Node %s: %s", verb, w.NodeName, explainRequest(err))
}

// node returns nil if there is none of that name.
func (s *session) node(ctx context.Context, name string) (*corev1.Node, error) {
	object, err := s.dynamic.Resource(nodesResource).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	node := &corev1.Node{}
	return node, convertWithoutSizes(object, node)
}

// convertWithoutSizes fills a Node or Pod with its metadata, and with the few other fields that are read here.
// The rest holds quantities, on some of which the parser spins for ever.
func convertWithoutSizes(object *unstructured.Unstructured, into any) error {
	kept := map[string]any{}
	for _, path := range [][]string{{"metadata"}, {"spec", "taints"}, {"spec", "unschedulable"}, {"status", "phase"}, {"status", "conditions"}} {
		if value, found, _ := unstructured.NestedFieldNoCopy(object.Object, path...); found {
			if err := unstructured.SetNestedField(kept, value, path...); err != nil {
				return err
			}
		}
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(kept, into)
}

func (s *session) deleteNode(ctx context.Context, node *corev1.Node) error {
	return client.IgnoreNotFound(s.dynamic.Resource(nodesResource).Delete(ctx, node.Name, *metav1.NewPreconditionDeleteOptions(string(node.UID))))
}

// Remove implements [Workers].
func (s *Sessions) Remove(ctx context.Context, w Worker) error {
	return s.within(ctx, w, "remove", func(ctx context.Context, s *session) error {
		node, err := s.node(ctx, w.NodeName)
		if err == nil && node != nil && node.Labels[v1alpha1.ClaimIDLabel] == w.ClaimID {
			err = s.deleteNode(ctx, node)
		}
		return err
	})
}
