// Package account makes the identities of a host: a ServiceAccount, with a Role, a RoleBinding and a Lease of the same name.
package account

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/hostkey"
	"berth.dev/berth/service/internal/owned"
)

// Account is one identity.
type Account struct {
	Objects owned.Objects
	Host    *v1alpha1.Host
	Name    string
}

// Rule allows verbs on one object.
func Rule(group, resource, name string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: []string{name}, Verbs: verbs}
}

func (a Account) named() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.Host.Namespace, Name: a.Name}
}

// Ensure lets the account use its Lease, and do what rules allow. It returns the Lease.
func (a Account) Ensure(ctx context.Context, rules ...rbacv1.PolicyRule) (*coordinationv1.Lease, error) {
	owner := hostkey.Owner(a.Host)
	lease, err := a.Lease(ctx)
	if err != nil {
		return nil, err
	}
	// Its content is the agent's, so it is made and never put back.
	if lease == nil {
		lease = &coordinationv1.Lease{ObjectMeta: a.named()}
		err = owned.Apply(ctx, a.Objects, owner, lease)
	}
	rules = append(rules, Rule(coordinationv1.GroupName, "leases", a.Name, "get", "update"))
	if err == nil {
		err = owned.Apply(ctx, a.Objects, owner, &rbacv1.Role{ObjectMeta: a.named(), Rules: rules})
	}
	// A Role that is not Berth's must not be bound.
	if err == nil {
		err = owned.Apply(ctx, a.Objects, owner, &rbacv1.RoleBinding{
			ObjectMeta: a.named(),
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: a.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: a.Host.Namespace, Name: a.Name}},
		})
	}
	if err != nil {
		return nil, err
	}
	// Some clusters add Secrets to a ServiceAccount.
	keep := func(next, live *corev1.ServiceAccount) {
		if live != nil {
			next.Secrets, next.ImagePullSecrets = live.Secrets, live.ImagePullSecrets
		}
	}
	return lease, owned.Apply(ctx, a.Objects, owner, &corev1.ServiceAccount{ObjectMeta: a.named(), AutomountServiceAccountToken: new(false)}, keep)
}

// Lease returns the account's Lease, or nil.
func (a Account) Lease(ctx context.Context) (*coordinationv1.Lease, error) {
	lease := &coordinationv1.Lease{ObjectMeta: a.named()}
	if found, err := a.Objects.Find(ctx, lease); !found {
		return nil, err
	}
	return lease, nil
}

// Parts returns the account's objects in the order of their removal. The binding goes
// first, since an API server goes on accepting a deleted account's token for some seconds.
func (a Account) Parts() []client.Object {
	return []client.Object{
		&rbacv1.RoleBinding{ObjectMeta: a.named()}, &corev1.ServiceAccount{ObjectMeta: a.named()},
		&rbacv1.Role{ObjectMeta: a.named()}, &coordinationv1.Lease{ObjectMeta: a.named()},
	}
}

// Revoke removes the account, which ends all of its tokens.
func (a Account) Revoke(ctx context.Context) error {
	return a.Objects.Delete(ctx, hostkey.Owner(a.Host), a.Parts()...)
}
