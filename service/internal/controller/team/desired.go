package team

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/teamrole"
)

// team is who holds the role in a namespace, and the names of what they may read.
type team struct {
	namespace                    string
	members                      []rbacv1.Subject
	secrets, policies, templates []string
	// capped is true if a policy has a maxQuota, up to which the team may then go.
	capped bool
}

// desired puts each role before its binding, which the API server takes only for a role that exists.
func desired(t team) []client.Object {
	local, global := metav1.ObjectMeta{Namespace: t.namespace, Name: teamrole.Rights}, metav1.ObjectMeta{Name: "berth-team-of-" + t.namespace}
	group := v1alpha1.GroupVersion.Group
	rules := get("", "secrets", t.secrets)
	if t.capped {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{"tenantclusters/quota"}, Verbs: []string{"update"}})
	}
	return []client.Object{
		&rbacv1.Role{ObjectMeta: local, Rules: rules},
		&rbacv1.RoleBinding{ObjectMeta: local, Subjects: t.members, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: local.Name}},
		&rbacv1.ClusterRole{ObjectMeta: global, Rules: slices.Concat(get(group, "tenantpolicies", t.policies), get(group, "tenanttemplates", t.templates))},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: global, Subjects: t.members, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: global.Name},
		},
	}
}

func objectsOf(namespace string) []client.Object { return desired(team{namespace: namespace}) }

// get has no rule for no names, since a rule without names is for all objects.
func get(group, resource string, names []string) []rbacv1.PolicyRule {
	if len(names) == 0 {
		return nil
	}
	return []rbacv1.PolicyRule{
		{APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: slices.Sorted(slices.Values(names)), Verbs: []string{"get"}},
	}
}
