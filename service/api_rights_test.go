//go:build apiserver

package service

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/teamrole"
)

func actingAs(t *testing.T, user string) client.Client {
	t.Helper()
	config := rest.CopyConfig(adminConfig)
	config.Impersonate.UserName = user
	c, err := client.New(config, client.Options{Scheme: admin.Scheme()})
	must(t, err)
	return c
}

func bindUser(t *testing.T, namespace, user, kind, role string) {
	t.Helper()
	must(t, admin.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: role},
		RoleRef:    rbacv1.RoleRef{Kind: kind, Name: role},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: user}},
	}))
}

func objectIn(t *testing.T, namespace, text string) *unstructured.Unstructured {
	t.Helper()
	objects, err := decode([]byte(text))
	must(t, err)
	objects[0].SetNamespace(namespace)
	return objects[0]
}

func mintToken(t *testing.T, c client.Client, namespace, account string) (string, error) {
	request := &authenticationv1.TokenRequest{}
	err := c.SubResource("token").Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: account}}, request)
	return request.Status.Token, err
}

func TestAPIEditorsGetNoRightsUnlessAsked(t *testing.T) {
	for values, want := range map[string][]string{
		"":                            {"berth-view view"},
		"rbac: {aggregate: false}":    nil,
		"rbac: {aggregateEdit: true}": {"berth-edit admin", "berth-edit edit", "berth-view view"},
	} {
		objects, err := render(t.Context(), values)
		must(t, err)
		var got []string
		for _, object := range objects {
			for label := range object.GetLabels() {
				if role, ok := strings.CutPrefix(label, "rbac.authorization.k8s.io/aggregate-to-"); ok && strings.HasPrefix(object.GetName(), "berth-") {
					got = append(got, object.GetName()+" "+role)
				}
			}
		}
		slices.Sort(got)
		expect(t, want, got)
	}
}

func TestAPIRaisingAQuotaTakesTheAdmin(t *testing.T) {
	namespace, editor := newNamespace(t), actingAs(t, "editor")
	must(t, admin.Create(t.Context(), objectIn(t, namespace, `---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: planes},
  rules: [{apiGroups: [controlplane.cluster.x-k8s.io], resources: ["*"], verbs: ["*"]}]}`)))
	bindUser(t, namespace, "editor", "Role", "planes")
	bindUser(t, namespace, "editor", "ClusterRole", "berth-edit")
	const refused = "is above the default of 512Mi"
	standard := v1alpha1.DataStoreChoice{}.QuotaBytes()

	for _, kind := range []string{"berth.dev/v1alpha1\nkind: TenantCluster", "controlplane.cluster.x-k8s.io/v1alpha1\nkind: BerthControlPlane"} {
		asking := func(quota any) *unstructured.Unstructured {
			return objectIn(t, namespace, fmt.Sprintf("apiVersion: %s\nmetadata: {name: one}\nspec: {version: v1.34.3, dataStore: {quota: %v}}", kind, quota))
		}
		eventually(t, func() error {
			return refusal(editor.Create(t.Context(), asking("513Mi"), client.DryRunAll), refused, "berth-raise-quota")
		})
		must(t, refusal(editor.Create(t.Context(), asking(standard+1), client.DryRunAll), refused))
		for _, quota := range []any{standard, "2Mi", "null"} {
			must(t, editor.Create(t.Context(), asking(quota), client.DryRunAll))
		}
		must(t, admin.Create(t.Context(), asking("2Gi")))
		t.Cleanup(func() { must(t, admin.Delete(context.WithoutCancel(t.Context()), asking("2Gi"))) })
		edit := func(spec string) error {
			return editor.Patch(t.Context(), asking("2Gi"), merge(`{"spec":`+spec+`}`), client.DryRunAll)
		}
		must(t, refusal(edit(`{"dataStore":{"quota":"3Gi"}}`), refused))
		for _, spec := range []string{`{"version":"v1.34.4"}`, `{"dataStore":{"quota":"1Gi"}}`, `{"dataStore":null}`} {
			must(t, edit(spec))
		}
	}

	raise := func(c client.Client) error {
		return c.Patch(t.Context(), manifest(t, "TenantCluster", namespace, version), merge(`{"spec":{"dataStore":{"quota":"3Gi"}}}`), client.DryRunAll)
	}
	must(t, raise(actingAs(t, operatorUser)))
	bindUser(t, namespace, "editor", "ClusterRole", "berth-raise-quota")
	eventually(t, func() error { return raise(editor) })
}

func TestAPIOperatorGetsOnlyTheTokensOfHosts(t *testing.T) {
	const host = "berth-host-abcdefghij12"
	namespace, operator := newNamespace(t), actingAs(t, operatorUser)
	for _, name := range []string{"deployer", host, host + "-2"} {
		must(t, admin.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}))
	}
	eventually(t, func() error { return refusal(errorOf(mintToken(t, operator, namespace, "deployer")), "only for hosts") })
	must(t, refusal(errorOf(mintToken(t, operator, home, "berth")), "only for hosts"))
	must(t, errorOf(mintToken(t, operator, namespace, host)))
	must(t, errorOf(mintToken(t, operator, namespace, host+"-2")))

	const rbac = "apiVersion: rbac.authorization.k8s.io/v1\nmetadata: {name: " + host + "}\n"
	role := func(resource, verb, names string) string {
		return rbac + fmt.Sprintf("kind: Role\nrules: [{apiGroups: [''], resources: [%s], verbs: [%s], resourceNames: [%s]}]", resource, verb, names)
	}
	binding := func(kind, name string) string {
		return rbac + fmt.Sprintf("kind: RoleBinding\nroleRef: {kind: %s, name: %s}\nsubjects: [{kind: ServiceAccount, name: %s}]", kind, name, host)
	}
	deployment := func(pod string) string {
		return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: one}\nspec: {selector: {matchLabels: {a: b}}, " +
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}], " + pod + "}}}"
	}
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: one, annotations: {kubernetes.io/service-account.name: deployer}}\n"
	const unmounted = "automountServiceAccountToken: false, "
	must(t, operator.Create(t.Context(), objectIn(t, namespace, role("serviceaccounts/token", "create", host))))
	for _, c := range []struct{ text, refused string }{
		{secret, ""},
		{secret + "type: kubernetes.io/service-account-token", "holds a service account's token"},
		{"apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: other}", "only for hosts"},
		{strings.Replace(role("serviceaccounts/token", "create", ""), host, host+"-2", 1), "only to objects of hosts"},
		{strings.Replace(role("serviceaccounts/token", "create", "deployer"), host, host+"-2", 1), "only to objects of hosts"},
		{strings.Replace(role("secrets", "create", ""), host, host+"-2", 1), "only to objects of hosts"},
		{binding("Role", host), ""},
		{binding("ClusterRole", "berth-operator"), "only the roles of hosts"},
		{strings.Replace(role("secrets", "get", "a-access"), host, teamrole.Rights, 1), ""},
		{strings.Replace(role("secrets", "get", "other"), host, teamrole.Rights, 1), "only kubeconfigs, by name"},
		{strings.Replace(role("secrets", "get", ""), host, teamrole.Rights, 1), "only kubeconfigs, by name"},
		{strings.Replace(binding("ClusterRole", "berth-operator"), host, teamrole.Rights, 1), "only kubeconfigs, by name"},
		{strings.NewReplacer(host, "berth-team-of-a", "Role", "ClusterRole").Replace(role("secrets", "get", "a")), "cluster roles only to let a team"},
		{strings.NewReplacer(host, "berth-team-of-a", "RoleBinding", "ClusterRoleBinding", "ServiceAccount",
			"User").Replace(binding("ClusterRole", "berth-operator")),
			"cluster roles only to let a team"},
		{deployment(unmounted + "volumes: [{name: a, secret: {secretName: a}}]"), ""},
		{deployment("serviceAccountName: deployer"), "mounts a service account's token"},
		{deployment(unmounted + "volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]"), "mounts a service account's token"},
	} {
		err := operator.Create(t.Context(), objectIn(t, namespace, c.text), client.DryRunAll)
		if c.refused != "" {
			err = refusal(err, c.refused)
		}
		if err != nil {
			t.Errorf("%s\n%v", c.text, err)
		}
	}
}

func TestAPIOperatorCannotChangeWhatAPodRuns(t *testing.T) {
	pod := objectIn(t, newNamespace(t), "apiVersion: v1\nkind: Pod\nmetadata: {name: one}\nspec: {containers: [{name: a, image: a}]}")
	must(t, admin.Create(t.Context(), pod))
	edit := func(patch string) error {
		return actingAs(t, operatorUser).Patch(t.Context(), pod.DeepCopy(), client.RawPatch(types.StrategicMergePatchType, []byte(patch)), client.DryRunAll)
	}
	eventually(t, func() error {
		return refusal(edit(`{"spec":{"containers":[{"name":"a","image":"b"}]}}`), "may not change what a pod runs")
	})
	must(t, edit(`{"metadata":{"annotations":{"a":"b"}}}`))
}

func TestAPIMetricsNeedTheRight(t *testing.T) {
	namespace, address := newNamespace(t), freeAddress(t)
	must(t, admin.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "stranger"}}))
	stranger, err := mintToken(t, admin, namespace, "stranger")
	must(t, err)
	reader, err := mintToken(t, admin, home, "berth-metrics")
	must(t, err)
	startOperator(t, false, "--listen="+address, "--tenant-metrics-interval=1m")
	for _, path := range []string{"/metrics", "/metrics/tenants"} {
		url := "http://" + address + path
		eventually(t, func() error { return fetch(t.Context(), url, reader, "") })
		for token, status := range map[string]int{"": http.StatusUnauthorized, "forged": http.StatusUnauthorized, stranger: http.StatusForbidden} {
			must(t, refusal(fetch(t.Context(), url, token, ""), http.StatusText(status)))
		}
	}
}
