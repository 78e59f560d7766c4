package kubetest

import (
	"encoding/base64"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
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

// Denied is how an admission policy refuses a request.
func Denied(message string) error {
	return apierrors.NewForbidden(schema.GroupResource{Group: "berth.dev", Resource: "tenantclusters"}, Name,
		fmt.Errorf("ValidatingAdmissionPolicy 'berth-limits' with binding 'berth-limits' denied request: %s", message))
}

// KubeconfigSecret returns a Secret of the usual namespace that holds text in the place of a kubeconfig.
func KubeconfigSecret(name, text string) *unstructured.Unstructured {
	return Object("v1", "Secret", "namespace: team, name: "+name, "data: {value: "+base64.StdEncoding.EncodeToString([]byte(text))+"}")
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

// Pooled makes a tenant one of the pool "ci". A claim that is not empty has it.
func Pooled(claim string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) {
		if metav1.SetMetaDataLabel(&t.ObjectMeta, v1alpha1.TenantPoolLabel, "ci"); claim != "" {
			t.Labels[v1alpha1.TenantClaimLabel] = "uid-" + claim
			t.OwnerReferences = []metav1.OwnerReference{{Kind: "TenantClaim", Name: claim, UID: types.UID("uid-" + claim), Controller: new(true)}}
		}
	}
}

// FromTemplate gives a tenant revision r1 of the template "standard". The template's spec and the fields that the tenant inherits are JSON.
func FromTemplate(spec, inherited string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) {
		t.Spec.TemplateName, t.Status.Template = "standard", &v1alpha1.TemplateStatus{
			TemplateCopy: v1alpha1.TemplateCopy{Name: "standard", Revision: "r1", Spec: runtime.RawExtension{Raw: []byte(spec)}},
			Inherited:    &runtime.RawExtension{Raw: []byte(inherited)},
		}
	}
}

// Inherits is FromTemplate for a template all of whose fields hold.
func Inherits(fields string) func(*v1alpha1.TenantCluster) {
	return FromTemplate(`{"tenant":`+fields+`}`, fields)
}
