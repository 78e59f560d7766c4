//go:build apiserver

package service

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const everyDashboardValue = `dashboard: {enabled: true, replicas: 2, tlsSecretName: page, service: {type: LoadBalancer, annotations: {a: b}},
  resources: {limits: {memory: 2Gi}}, nodeSelector: {a: b}, tolerations: [{operator: Exists}]}
imagePullSecrets: [{name: pull}]`

type dashboardChart struct {
	kinds      []string
	deployment appsv1.Deployment
	service    corev1.Service
	role       rbacv1.ClusterRole
}

func renderDashboard(t *testing.T, values string) (rendered dashboardChart) {
	t.Helper()
	objects, err := render(t.Context(), values)
	must(t, err)
	typed := map[string]any{"Deployment": &rendered.deployment, "Service": &rendered.service, "ClusterRole": &rendered.role}
	for _, object := range objects {
		if object.GetName() != "berth-dashboard" {
			continue
		}
		rendered.kinds = append(rendered.kinds, object.GetKind())
		if into := typed[object.GetKind()]; into != nil {
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into))
		}
	}
	return rendered
}

func TestAPIDashboardIsOffByDefault(t *testing.T) {
	for _, values := range []string{"", "dashboard: null"} {
		expect(t, nil, renderDashboard(t, values).kinds)
	}
}

func TestAPIDashboardHasTLSUnlessItIsTurnedOff(t *testing.T) {
	const always = "dashboard --shared --all-namespaces --address= --port=8443"
	for values, want := range map[string]string{
		"dashboard: {enabled: true}": "[" + always + "] HTTPS ClusterIP:443",
		"dashboard: {enabled: true, replicas: null, service: null, resources: null, plainHTTP: null}": "[" + always + "] HTTPS ClusterIP:443",
		"dashboard: {enabled: true, plainHTTP: true}":                                                 "[" + always + " --plain-http] HTTP ClusterIP:80",
		everyDashboardValue: "[" + always + " --tls-cert-file=/tls/tls.crt --tls-key-file=/tls/tls.key] HTTPS LoadBalancer:443",
	} {
		rendered := renderDashboard(t, values)
		container, service := rendered.deployment.Spec.Template.Spec.Containers[0], rendered.service.Spec
		expect(t, want, fmt.Sprintf("%s %s %s:%d", container.Args, container.ReadinessProbe.HTTPGet.Scheme, service.Type, service.Ports[0].Port))
	}
}

func TestAPIDashboardRefusesBadValues(t *testing.T) {
	for values, words := range map[string]string{
		"dashboard: {enable: true}":                                              "enable",
		"dashboard: {enabled: true, replicas: 0}":                                "replicas",
		"dashboard: {enabled: true, tlsSecretName: 'a b'}":                       "tlsSecretName",
		"dashboard: {enabled: true, plainHTTP: true, tlsSecretName: a}":          "uses no certificate",
		"dashboard: {enabled: true, plainHTTP: true, service: {type: NodePort}}": "tokens in clear",
	} {
		_, err := render(t.Context(), values)
		if err := refusal(err, words); err != nil {
			t.Errorf("%s: %v", values, err)
		}
	}
}

func TestAPIDashboardIsRestrictedAndOnlyReads(t *testing.T) {
	must(t, applyChart(t.Context(), everyDashboardValue, client.DryRunAll))
	rendered := renderDashboard(t, everyDashboardValue)
	var rights []string
	for _, rule := range rendered.role.Rules {
		rights = append(rights, fmt.Sprint(rule.Verbs, rule.Resources))
	}
	expect(t, []string{
		"[list watch] [tenantclusters tenantpools deletedtenants datastores fleetrollouts]", "[create] [tokenreviews]", "[create] [subjectaccessreviews]",
	}, rights)

	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: newNamespace(t)}}
	must(t, admin.Patch(t.Context(), namespace, merge(`{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"restricted"}}}`)))
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "dashboard"}, Spec: rendered.deployment.Spec.Template.Spec}
	lax := pod.DeepCopy()
	lax.Spec.SecurityContext = nil
	eventually(t, func() error {
		return refusal(admin.Create(t.Context(), lax.DeepCopy(), client.DryRunAll), "violates PodSecurity")
	})
	must(t, admin.Create(t.Context(), pod, client.DryRunAll))
}
