package policyrules

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// harmlessAnnotations need no policy: no program that reads them gives a pod more rights, code or networks.
var harmlessAnnotations = []string{"prometheus.io/*", "karpenter.sh/do-not-disrupt", "cluster-autoscaler.kubernetes.io/safe-to-evict"}

// pods judges what a spec adds to the pods and Services that Berth makes. Whoever may edit a tenant need not be allowed to run pods.
func (s Set) pods(spec *v1alpha1.TenantClusterSpec) (found []Violation) {
	for _, sidecar := range spec.ControlPlane.Sidecars {
		found = append(found, s.granted("allowedSidecarImages", "the sidecar image ", sidecar.Image,
			func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedSidecarImages })...)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.ControlPlane.PodAnnotations)) {
		if !slices.ContainsFunc(harmlessAnnotations, matching(name)) {
			found = append(found, s.granted("allowedPodAnnotations", "the pod annotation ", name,
				func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedPodAnnotations })...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(labels.Merge(spec.ControlPlane.PodLabels, spec.Endpoint.Labels))) {
		found = append(found,
			s.listed("allowedLabels", "the label "+name, func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedLabels }, matching(name))...)
	}
	return found
}

// granted is like listed, for what is forbidden unless some policy has the list.
func (s Set) granted(rule, what, value string, list func(*v1alpha1.TenantPolicySpec) []string) []Violation {
	if !slices.ContainsFunc(s, func(p *v1alpha1.TenantPolicy) bool { return len(list(&p.Spec)) > 0 }) {
		return []Violation{{Rule: rule, What: what + value}}
	}
	return s.listed(rule, what+value, list, matching(value))
}

// matching returns a test of entries that ignores case.
func matching(value string) func(entry string) bool {
	return func(entry string) bool { return matches(entry, normal(value)) }
}

// matches lets a final * stand for any ending.
func matches(entry, value string) bool {
	start, open := strings.CutSuffix(entry, "*")
	return value == entry || open && strings.HasPrefix(value, start)
}
