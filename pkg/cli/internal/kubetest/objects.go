package kubetest

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// The name of the usual tenant, and its namespace, which is also that of the kubeconfig's context.
const (
	Name      = "demo"
	Namespace = "team"
)

// Forbidden is how RBAC refuses a request.
func Forbidden(resource string) error {
	denial := errors.New(`User "ann" cannot do that`) //nolint:staticcheck // Commands look for the API server's own capital.
	return apierrors.NewForbidden(schema.GroupResource{Resource: resource}, "", denial)
}

// Object builds an object from the inside of its metadata, in YAML's flow style, and its other
// fields in YAML. It panics if they do not parse.
func Object(apiVersion, kind, metadata, rest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, "apiVersion: %s\nkind: %s\nmetadata: {%s}\n%s", apiVersion, kind, metadata, rest), object); err != nil {
		panic(err)
	}
	return object
}

// Tenant returns the tenant "demo" as it is before the operator sees it, then edited.
func Tenant(edits ...func(*v1alpha1.TenantCluster)) *v1alpha1.TenantCluster {
	tenant := &v1alpha1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Name: Name, Namespace: Namespace, Generation: 1},
		Spec:       v1alpha1.TenantClusterSpec{Version: "v1.34.3"},
		Status:     v1alpha1.TenantClusterStatus{ObservedGeneration: -1},
	}
	tenant.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("TenantCluster"))
	for _, edit := range edits {
		edit(tenant)
	}
	return tenant
}

// Ready gives a tenant the status of one that serves.
func Ready(t *v1alpha1.TenantCluster) {
	Phase(v1alpha1.TenantReady, "All is well.")(t)
	t.Status.Version, t.Status.KubeconfigSecretName = t.Spec.Version, t.Name+"-kubeconfig"
	t.Status.Endpoint = v1alpha1.EndpointStatus{Host: "api.example.com", Port: 30443}
	t.Status.Replicas, t.Status.ReadyReplicas, t.Status.DataStore.Name = 1, 1, "default"
}

// Phase sets a tenant's phase, and a Ready condition that fits it.
func Phase(phase v1alpha1.TenantPhase, message string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) {
		status := metav1.ConditionFalse
		if phase == v1alpha1.TenantReady {
			status = metav1.ConditionTrue
		}
		t.Status.Phase, t.Status.ObservedGeneration = phase, t.Generation
		Condition(v1alpha1.ConditionReady, status, message)(t)
	}
}

// Hibernated makes a tenant one whose control plane is stopped on request.
func Hibernated(t *v1alpha1.TenantCluster) {
	t.Spec.Hibernated, t.Status.Replicas, t.Status.ReadyReplicas = true, 0, 0
	Phase(v1alpha1.TenantHibernated, "")(t)
	Reason(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonHibernated, "No pod runs.")(t)
}

// Condition sets a condition.
func Condition(kind string, status metav1.ConditionStatus, message string) func(*v1alpha1.TenantCluster) {
	return Reason(kind, status, "Because", message)
}

// Reason sets a condition whose reason matters.
func Reason(kind string, status metav1.ConditionStatus, reason, message string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) {
		meta.SetStatusCondition(&t.Status.Conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message})
	}
}

// Annotation sets an annotation.
func Annotation(name, value string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) { metav1.SetMetaDataAnnotation(&t.ObjectMeta, name, value) }
}
