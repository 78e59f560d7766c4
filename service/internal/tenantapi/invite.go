package tenantapi

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	tokenapi "k8s.io/cluster-bootstrap/token/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/bootstraptoken"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/naming"
)

// TokenLifetime covers one try to join.
const TokenLifetime = 15 * time.Minute

// tokenID follows from the claim, so that a worker never has two tokens.
func tokenID(w Worker) string { return naming.Digest(tokenapi.BootstrapTokenIDBytes, w.ClaimID) }

// Invite implements [Workers].
func (s *Sessions) Invite(ctx context.Context, w Worker) (invitation Invitation, err error) {
	err = s.within(ctx, w, "make a token for", func(ctx context.Context, s *session) error {
		switch node, err := s.node(ctx, w.NodeName); {
		case err != nil:
			return err
		case node == nil, w.KeepsNode && node.Labels[v1alpha1.ClaimIDLabel] == w.ClaimID:
		case node.Labels[v1alpha1.ClaimIDLabel] == "":
			return chain.Invalid(v1alpha1.ReasonNameTaken,
				"the tenant has a Node %s that no pool joined; delete that Node, or add the host under another name", w.NodeName)
		default:
			// kubeadm does not join beside a Ready Node of the same name.
			if err := s.deleteNode(ctx, node); err != nil {
				return err
			}
		}
		token, err := bootstraptoken.New(time.Now().Add(TokenLifetime))
		if err != nil {
			return err
		}
		token.ID = tokenID(w)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(token.Object("Made by Berth for Node " + w.NodeName + "."))
		if err == nil {
			err = s.deleteToken(ctx, w)
		}
		if err == nil {
			_, err = s.dynamic.Resource(secretsResource).Namespace(metav1.NamespaceSystem).
				Create(ctx, &unstructured.Unstructured{Object: content}, metav1.CreateOptions{})
		}
		if err == nil {
			invitation = Invitation{CA: s.access.CA, Token: token.String()}
		}
		return err
	})
	return invitation, err
}

// Uninvite implements [Workers].
func (s *Sessions) Uninvite(ctx context.Context, w Worker) error {
	return s.within(ctx, w, "end the token of", func(ctx context.Context, s *session) error { return s.deleteToken(ctx, w) })
}

func (s *session) deleteToken(ctx context.Context, w Worker) error {
	name := bootstraptoken.Token{ID: tokenID(w)}.Name()
	return client.IgnoreNotFound(s.dynamic.Resource(secretsResource).Namespace(metav1.NamespaceSystem).Delete(ctx, name, metav1.DeleteOptions{}))
}
