package service

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
)

func TestTrim(t *testing.T) {
	edited := func(managers ...string) (metadata metav1.ObjectMeta) {
		for _, manager := range managers {
			metadata.ManagedFields = append(metadata.ManagedFields, metav1.ManagedFieldsEntry{Manager: manager, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{}}`)})
		}
		return metadata
	}
	files := map[string][]byte{"ca.crt": {1}}
	secret := func(name string, condensed bool) *corev1.Secret {
		s := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.TenantIDLabel: "id"}}, Data: files}
		if condensed {
			owned.Condense(s)
		}
		return s
	}
	deployment := func(replicas int32, pod corev1.PodSpec, annotations map[string]string) *appsv1.Deployment {
		template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: annotations}, Spec: pod}
		return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: &replicas, Template: template}}
	}
	policy := func() *networkingv1.NetworkPolicy {
		return &networkingv1.NetworkPolicy{Spec: networkingv1.NetworkPolicySpec{Egress: slices.Concat(podspec.DNS(), podspec.DNS())}}
	}
	binding := func(role string, users ...string) *rbacv1.RoleBinding {
		b := &rbacv1.RoleBinding{RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role}}
		for _, user := range users {
			b.Subjects = append(b.Subjects, rbacv1.Subject{Name: user})
		}
		return b
	}
	pod, asking := corev1.PodSpec{Hostname: "h"}, corev1.Container{Resources: corev1.ResourceRequirements{Requests: podspec.Requests("1", "1Gi")}}
	for name, c := range map[string]struct{ given, want any }{
		"a pod keeps its node and status": {
			&corev1.Pod{ObjectMeta: edited("kubectl"), Spec: corev1.PodSpec{NodeName: "n", Hostname: "h"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}},
			&corev1.Pod{Spec: corev1.PodSpec{NodeName: "n"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}},
		"and the sum of its requests": {
			&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{asking, asking}, InitContainers: []corev1.Container{asking}}},
			&corev1.Pod{Spec: corev1.PodSpec{Resources: &corev1.ResourceRequirements{Requests: podspec.Requests("2", "2Gi")}}},
		},
		"a team's binding keeps its subjects": {binding(v1alpha1.TeamRole, "ann"), binding(v1alpha1.TeamRole, "ann")},
		"another's does not":                  {binding("admin", "ann"), binding("admin")},
		"the pods' Secret keeps a digest":     {secret("a-id-pki", false), secret("a-id-pki", true)},
		"so does the kubeconfig":              {secret("a-id-kubeconfig", false), secret("a-id-kubeconfig", true)},
		"another Secret keeps its data":       {secret("a-kubeconfig", false), secret("a-kubeconfig", false)},
		"a Deployment keeps its template":     {deployment(1, pod, nil), deployment(1, pod, nil)},
		"a stopped one keeps what a start reads": {
			deployment(0, pod, map[string]string{"config.berth.dev/audit-policy-file": "long", "berth.dev/template": "a"}),
			deployment(0, corev1.PodSpec{}, map[string]string{"berth.dev/template": "a"}),
		},
		"a NetworkPolicy keeps its rules": {policy(), policy()},
		"a tenant keeps no edits":         {&v1alpha1.TenantCluster{ObjectMeta: edited("kubectl")}, &v1alpha1.TenantCluster{}},
		"a backup keeps no edits":         {&v1alpha1.TenantBackup{ObjectMeta: edited("kubectl")}, &v1alpha1.TenantBackup{}},
		"a Service keeps others' edits":   {&corev1.Service{ObjectMeta: edited(owned.Manager, "kubectl")}, &corev1.Service{ObjectMeta: edited("kubectl")}},
	} {
		got, err := trim(c.given)
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}
