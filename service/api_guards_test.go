//go:build apiserver

package service

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func tryDelete(t *testing.T, object client.Object) error {
	return admin.Delete(t.Context(), object, client.DryRunAll)
}

func TestAPIProtectionGuardsATenantAndItsNamespace(t *testing.T) {
	namespace := func(name string) client.Object { return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}} }
	guarded, plain, empty := newNamespace(t), newNamespace(t), newNamespace(t)
	protected := manifest(t, "TenantCluster", guarded, version+"deletionProtection: true")
	neighbour, stranger := manifest(t, "TenantCluster", guarded, version), manifest(t, "TenantCluster", plain, version)
	neighbour.SetName("neighbour")
	for _, tenant := range []client.Object{protected, neighbour, stranger} {
		must(t, admin.Create(t.Context(), tenant))
	}

	for _, object := range []client.Object{protected, namespace(guarded)} {
		eventually(t, func() error {
			return refusal(tryDelete(t, object), "TenantCluster one", "spec.deletionProtection to false")
		})
	}
	for _, object := range []client.Object{neighbour, stranger, namespace(plain), namespace(empty)} {
		must(t, tryDelete(t, object))
	}
	must(t, admin.Patch(t.Context(), protected, merge(`{"spec":{"deletionProtection":false}}`)))
	for _, object := range []client.Object{protected, namespace(guarded)} {
		eventually(t, func() error { return tryDelete(t, object) })
	}
}

func TestAPITenantOfClusterAPIIsGuarded(t *testing.T) {
	tenant := manifest(t, "TenantCluster", newNamespace(t), version+"hibernated: true")
	tenant.SetOwnerReferences([]metav1.OwnerReference{
		{APIVersion: "controlplane.cluster.x-k8s.io/v1alpha1", Kind: "BerthControlPlane", Name: "plane", UID: "uid"},
	})
	must(t, admin.Create(t.Context(), tenant))
	edit := func(c client.Client, patch string) error {
		return c.Patch(t.Context(), tenant.DeepCopy(), merge(patch), client.DryRunAll)
	}

	eventually(t, func() error { return refusal(tryDelete(t, tenant), "delete its Cluster") })
	for _, spec := range []string{`{"version":"v1.35.0"}`, `{"hibernated":null}`, `{"kubelet":{}}`, `{"controlPlane":{"replicas":2}}`} {
		must(t, refusal(edit(admin, `{"spec":`+spec+`}`), "follows its BerthControlPlane"))
	}
	must(t, edit(admin, `{"metadata":{"labels":{"a":"b"}},"spec":{"deletionProtection":true}}`))

	config := rest.CopyConfig(adminConfig)
	config.Impersonate.UserName = operatorUser
	operator, err := client.New(config, client.Options{})
	must(t, errors.Join(err, edit(operator, `{"spec":{"version":"v1.35.0"}}`), operator.Delete(t.Context(), tenant, client.DryRunAll)))
	must(t, admin.Patch(t.Context(), tenant, merge(`{"metadata":{"ownerReferences":null}}`)))
	must(t, tryDelete(t, tenant))
}

func TestAPIStoreInUseCannotBeDeleted(t *testing.T) {
	t.Cleanup(func() { sweep(t) })
	store := manifest(t, "DataStore", "", "etcd: {"+external+"}")
	must(t, admin.Create(t.Context(), store))
	must(t, tryDelete(t, store))
	for _, counts := range [][2]int{{2, 0}, {0, 1}} {
		must(t, admin.Status().Patch(t.Context(), store, merge(fmt.Sprintf(`{"status":{"tenants":%d,"retainedTenants":%d}}`, counts[0], counts[1]))))
		want := fmt.Sprintf("DataStore one is in use (tenants: %d, retained: %d); move tenants with berth drain, and erase what", counts[0], counts[1])
		eventually(t, func() error { return refusal(tryDelete(t, store), want) })
	}
}

func TestAPIRoles(t *testing.T) {
	namespace := newNamespace(t)
	for _, role := range []string{"berth-view", "berth-edit"} {
		must(t, admin.Create(t.Context(), &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: role},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role},
			Subjects:   []rbacv1.Subject{{Kind: "User", Name: role}},
		}))
	}
	// A request is "verb resource.group/subresource".
	check := func(user, request string, want bool) error {
		attributes := &authorizationv1.ResourceAttributes{Namespace: namespace}
		attributes.Verb, attributes.Resource, _ = strings.Cut(request, " ")
		attributes.Resource, attributes.Subresource, _ = strings.Cut(attributes.Resource, "/")
		attributes.Resource, attributes.Group, _ = strings.Cut(attributes.Resource, ".")
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: attributes}}
		must(t, admin.Create(t.Context(), review))
		if review.Status.Allowed != want {
			return fmt.Errorf("%s may %s: %t", user, request, review.Status.Allowed)
		}
		return nil
	}
	const tenants, stores = " tenantclusters.berth.dev", " datastores.berth.dev"
	const backups, restores = " tenantbackups.berth.dev", " tenantrestores.berth.dev"
	const hosts, pools, rbac = " hosts.berth.dev", " nodepools.berth.dev", ".rbac.authorization.k8s.io"
	for user, c := range map[string]struct{ allowed, forbidden []string }{
		"berth-view": {
			[]string{"get" + tenants, "list" + tenants, "watch" + tenants, "get" + stores, "list" + backups, "list" + restores, "list" + hosts, "list" + pools},
			[]string{"create" + tenants, "patch" + tenants, "delete" + tenants, "patch" + tenants + "/status", "update" + tenants + "/scale", "get secrets",
				"create" + backups, "create" + restores, "create" + hosts, "create" + pools}},
		"berth-edit": {
			[]string{"list" + tenants, "create" + tenants, "patch" + tenants, "delete" + tenants, "update" + tenants + "/scale", "create" + backups, "create" + restores,
				"create" + hosts, "update" + pools + "/scale"},
			[]string{"patch" + tenants + "/status", "update" + tenants + "/status", "create" + stores, "patch" + stores + "/status", "get secrets",
				"patch" + backups + "/status", "patch" + restores + "/status", "patch" + hosts + "/status", "create serviceaccounts/token"}},
		operatorUser: {
			[]string{"patch" + tenants + "/status", "create secrets", "create" + tenants, "create" + backups, "delete" + backups,
				"patch" + backups + "/status", "patch" + restores + "/status"},
			[]string{"delete clusters.cluster.x-k8s.io", "delete" + stores, "create pods", "create pods/exec", "create statefulsets.apps",
				"escalate clusterroles" + rbac,
				"escalate roles" + rbac, "bind clusterroles" + rbac, "create" + hosts, "delete" + hosts, "create" + restores, "delete" + restores}},
	} {
		for _, request := range c.allowed {
			eventually(t, func() error { return check(user, request, true) })
		}
		for _, request := range c.forbidden {
			must(t, check(user, request, false))
		}
	}
}
