package validation

import (
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
)

// inDomain reports whether a key's prefix is one of the domains, or below one.
func inDomain(key string, domains ...string) bool {
	prefix, _, has := strings.Cut(strings.ToLower(key), "/")
	return has && slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix("."+prefix, "."+domain) })
}

// acceptLabels refuses those by which Berth, its NetworkPolicies or Kubernetes' controllers select objects.
func acceptLabels(at *field.Path, labels map[string]string, found *problems) {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		reserved := inDomain(name, v1alpha1.GroupVersion.Group, "kubernetes.io", "k8s.io") && !strings.HasPrefix(name, "app.kubernetes.io/") ||
			slices.Contains([]string{owned.ComponentLabel, owned.ManagedByLabel, appsv1.DefaultDeploymentUniqueLabelKey}, name)
		switch labels[name] = strings.TrimSpace(labels[name]); {
		case len(validation.IsQualifiedName(name)) > 0:
			found.add(at, "%q is not a label's key; write one such as example.com/team", name)
		case reserved:
			found.add(at, "%s belongs to Berth or Kubernetes; remove it", name)
		case len(validation.IsValidLabelValue(labels[name])) > 0:
			found.add(at.Key(name), "must be up to 63 letters, digits, and inside it '-', '_' or '.'")
		}
	}
}

// acceptPodAnnotations refuses, whatever a policy allows, those that loosen a pod's confinement or that Berth writes.
func acceptPodAnnotations(annotations map[string]string, found *problems) {
	at := planePath.Child("podAnnotations")
	acceptAnnotations(at, annotations, found)
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		if inDomain(name, "config.berth.dev", "security.alpha.kubernetes.io", "security.beta.kubernetes.io", "kubectl.kubernetes.io") {
			found.add(at, "%s belongs to Berth or kubectl, or concerns the pod's security; remove it", name)
		}
	}
}

func acceptAnnotations(at *field.Path, annotations map[string]string, found *problems) {
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		if len(validation.IsQualifiedName(strings.ToLower(name))) > 0 || strings.HasPrefix(name, v1alpha1.GroupVersion.Group+"/") {
			found.add(at, "%q cannot be used; write a key such as example.com/name, outside berth.dev/", name)
		}
	}
	if err := apivalidation.ValidateAnnotationsSize(annotations); err != nil {
		found.add(at, "%v; shorten them", err)
	}
}
