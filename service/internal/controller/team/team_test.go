package team

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
	"berth.dev/berth/service/internal/testenv"
)

func TestReconcile(t *testing.T) {
	binding := func(role string, subjects ...rbacv1.Subject) *rbacv1.RoleBinding {
		return &rbacv1.RoleBinding{ObjectMeta: pt.Named(role), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: subjects}
	}
	members, admins := binding(v1alpha1.TeamRole, rbacv1.Subject{Kind: "ServiceAccount", Name: "ci"}), binding("admin", rbacv1.Subject{Name: "root"})
	access := &corev1.Secret{ObjectMeta: pt.Named("ann-access")}
	access.Labels = map[string]string{v1alpha1.AccessIDLabel: "a"}
	own := &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "own"}, Spec: v1alpha1.TenantPolicySpec{AllowedTemplates: []string{"ci"}}}
	foreign := &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "foreign"}}
	foreign.Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"a": "b"}}
	all := []string{"create Role", "create RoleBinding", "create ClusterRole", "create ClusterRoleBinding"}

	testenv.Run(t, map[string]testenv.Case[pt.World, []string, []string]{
		"no team":         {Given: pt.With("claimed", admins)},
		"nothing to read": {Given: pt.With("a", members, admins), Want: all, State: []string{"team/ci", "team/ci"}},
		"only its own": {
			Given: pt.With("a claimed", members, access, &corev1.Secret{ObjectMeta: pt.Named("other-access")}, own, foreign, pt.Template(),
				&v1alpha1.TenantTemplate{ObjectMeta: metav1.ObjectMeta{Name: "foreign"}}),
			Want: all, State: []string{"secrets [ann-access claimed-kubeconfig]", "team/ci", "tenantpolicies [own]", "tenanttemplates [ci]", "team/ci"},
		},
		"a cap on quotas may be used up": {
			Given: pt.With("", members, &v1alpha1.TenantPolicy{ObjectMeta: own.ObjectMeta, Spec: v1alpha1.TenantPolicySpec{MaxQuota: new(resource.MustParse("1Gi"))}}),
			Want:  all, State: []string{"tenantclusters/quota []", "team/ci", "tenantpolicies [own]", "team/ci"},
		},
		"the last Secret goes, and its rule": {
			Given: pt.With("", members, access), Then: func(w pt.World) { w.Remove(access) }, Want: []string{"update Role"}, State: []string{"team/ci", "team/ci"},
		},
		"the team goes": {
			Given: pt.With("", members), Then: func(w pt.World) { w.Remove(members) },
			Want: []string{"delete ClusterRoleBinding", "delete ClusterRole", "delete RoleBinding", "delete Role"},
		},
	}, func(t *testing.T) (pt.World, testenv.Call[[]string, []string]) {
		w := pt.World{Cluster: testenv.NewCluster(t)}
		return w, func() ([]string, []string, string) {
			_, err := reconciler{w.Objects}.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKey{Name: "team"}})
			w.Must(err)
			return w.Writes(), rights(w), ""
		}
	})
}

// rights lists the rules of each role and the subjects of each binding.
func rights(w pt.World) (found []string) {
	for _, object := range objectsOf("team") {
		var parts struct {
			Rules    []rbacv1.PolicyRule `json:"rules"`
			Subjects []rbacv1.Subject    `json:"subjects"`
		}
		w.Find(object)
		text, err := json.Marshal(object)
		w.Must(errors.Join(err, json.Unmarshal(text, &parts)))
		for _, rule := range parts.Rules {
			found = append(found, fmt.Sprint(rule.Resources[0], " ", rule.ResourceNames))
		}
		for _, subject := range parts.Subjects {
			found = append(found, subject.Namespace+"/"+subject.Name)
		}
	}
	return found
}
