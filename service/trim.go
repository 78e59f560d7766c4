package service

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/kube/teamrole"
	"berth.dev/berth/service/internal/memo"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// trim drops from an object of the cache what the operator never reads there.
func trim(item any) (any, error) {
	switch object := item.(type) {
	case *corev1.Pod:
		requests := cmp.Or(object.Spec.Resources, podspec.Requested(&object.Spec))
		object.ManagedFields, object.Spec = nil, corev1.PodSpec{NodeName: object.Spec.NodeName, Resources: requests}
	case *v1alpha1.TenantCluster, *v1alpha1.DataStore, *v1alpha1.TenantBackup, *v1alpha1.TenantRestore, *v1alpha1.Host, *v1alpha1.NodePool,
		*v1alpha1.FleetRollout, *v1alpha1.TenantPolicy, *v1alpha1.DeletedTenant, *corev1.Namespace,
		*v1alpha1.TenantTemplate, *v1alpha1.TenantPool, *v1alpha1.TenantClaim, *v1alpha1.TenantAccess:
		object.(client.Object).SetManagedFields(nil)
	case client.Object:
		kept := slices.DeleteFunc(object.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return !owned.ForeignEdit(e) })
		object.SetManagedFields(append([]metav1.ManagedFieldsEntry(nil), kept...))
	}
	if object, ok := item.(client.Object); ok {
		shareMetadata(object)
	}
	return item, condense(item)
}

// condense shortens the objects that a tenant has even while it sleeps, and other people's.
func condense(item any) error {
	switch object := item.(type) {
	case *corev1.Secret:
		tenantrecord.Condense(object)
		if key.OnlyCompared(object) {
			owned.Condense(object)
		}
	case *appsv1.Deployment:
		// One that is stopped is rendered anew when it starts.
		if template := &object.Spec.Template; ptr.Deref(object.Spec.Replicas, 1) == 0 {
			template.Spec = corev1.PodSpec{}
			maps.DeleteFunc(template.Annotations, func(name, _ string) bool { return strings.HasPrefix(name, key.ConfigAnnotationPrefix) })
			shareTexts(template.Labels, template.Annotations)
		}
	case *corev1.Service:
		object.Spec.ExternalName = shared(object.Spec.ExternalName)
		shareTexts(object.Spec.Selector)
	case *rbacv1.RoleBinding:
		// All are cached, since any may be a team's.
		if object.Labels[owned.ManagedByLabel] != owned.Manager {
			if object.Annotations, object.ManagedFields = nil, nil; !teamrole.Grants(object) {
				object.Subjects = nil
			}
		}
	case *networkingv1.NetworkPolicy:
		return shareRules(object.Spec.Egress)
	case *v1alpha1.TenantCluster:
		object.Status.Conditions = slices.Clone(object.Status.Conditions)
		for i := range object.Status.Conditions {
			c := &object.Status.Conditions[i]
			c.Type, c.Status, c.Reason, c.Message = shared(c.Type), shared(c.Status), shared(c.Reason), shared(c.Message)
		}
	}
	return nil
}

func shared[Text ~string](text Text) Text { return unique.Make(text).Value() }

func shareTexts(all ...map[string]string) {
	for _, texts := range all {
		for name, value := range texts {
			texts[shared(name)] = shared(value) // This replaces the key's own text too.
		}
	}
}

// shareMetadata has the texts that most objects repeat take up memory once.
func shareMetadata(object client.Object) {
	object.SetNamespace(shared(object.GetNamespace()))
	shareTexts(object.GetLabels(), object.GetAnnotations())
	owners := object.GetOwnerReferences()
	for i := range owners {
		owners[i].APIVersion, owners[i].Kind = shared(owners[i].APIVersion), shared(owners[i].Kind)
	}
}

var recentRules = memo.New[networkingv1.NetworkPolicyEgressRule](64)

// shareRules has equal rules take up memory once. Most are the same for all tenants.
func shareRules(rules []networkingv1.NetworkPolicyEgressRule) error {
	for i, rule := range rules {
		content, err := rule.Marshal()
		if err == nil {
			rules[i], err = recentRules.Get(func() (networkingv1.NetworkPolicyEgressRule, error) { return rule, nil }, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
