// Package teamrole names what the holders of the role berth-team get beside it, and tells whether they have got it.
package teamrole

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/owned"
)

// Rights names the Role and RoleBinding by which a namespace's team reads the Secrets of its claims and accesses, and raises quotas.
const Rights = "berth-team-rights"

// Grants reports whether a binding is to the team's role.
func Grants(binding *rbacv1.RoleBinding) bool {
	return binding.RoleRef.Kind == "ClusterRole" && binding.RoleRef.Name == v1alpha1.TeamRole
}

// Members returns the subjects that hold the role in a namespace, in a fixed order, each once.
func Members(ctx context.Context, reader client.Reader, namespace string) ([]rbacv1.Subject, error) {
	var bindings rbacv1.RoleBindingList
	if err := reader.List(ctx, &bindings, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, microerror.Mask(err)
	}
	var members []rbacv1.Subject
	for i := range bindings.Items {
		if binding := &bindings.Items[i]; Grants(binding) {
			members = append(members, binding.Subjects...)
		}
	}
	for i := range members {
		if members[i].Kind == rbacv1.ServiceAccountKind {
			members[i].Namespace = cmp.Or(members[i].Namespace, namespace)
		}
	}
	slices.SortFunc(members, func(a, b rbacv1.Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(members), nil
}

// AwaitReadable returns an error while a namespace has a team, and that may not yet read a Secret. So Ready means that it may.
func AwaitReadable(ctx context.Context, objects owned.Objects, namespace, secret string) error {
	if members, err := Members(ctx, objects.Client, namespace); len(members) == 0 {
		return err
	}
	role, err := owned.Cached[rbacv1.Role](ctx, objects, namespace, Rights)
	if err != nil || role != nil && slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.ResourceNames, secret) }) {
		return err
	}
	return chain.Waiting(v1alpha1.ReasonProvisioning, "sharing the kubeconfig with the team, through Role %s", Rights)
}

// Changes passes the events after which [AwaitReadable] may answer otherwise.
func Changes() predicate.Predicate {
	return predicate.NewPredicateFuncs(func(object client.Object) bool { return object.GetName() == Rights })
}
