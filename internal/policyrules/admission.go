package policyrules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// perMinor is above any patch number that the CRDs admit.
const perMinor = 1000

var number = regexp.MustCompile(`[0-9]+`)

// VersionRanges spells out a policy's allowedVersions, since an admission policy cannot parse it.
func VersionRanges(policy *v1alpha1.TenantPolicy) (ranges []v1alpha1.VersionRange) {
	if normal(policy.Spec.AllowedVersions) == "" {
		return nil
	}
	// A range can begin or end only at a number of its text, or just after one.
	edges := sets.New[int32](0)
	for _, text := range number.FindAllString(policy.Spec.AllowedVersions, -1) {
		if n, err := strconv.ParseInt(text, 10, 32); err == nil && n < perMinor {
			edges.Insert(int32(n), min(int32(n)+1, perMinor-1))
		}
	}
	sorted, open := sets.List(edges), false
	for _, minor := range sorted {
		for _, patch := range sorted {
			switch allowed := len(Set{policy}.Version(fmt.Sprintf("v1.%d.%d", minor, patch))) == 0; {
			case allowed && !open:
				ranges, open = append(ranges, v1alpha1.VersionRange{From: minor*perMinor + patch, Before: perMinor * perMinor}), true
			case !allowed && open:
				ranges[len(ranges)-1].Before, open = minor*perMinor+patch, false
			}
		}
	}
	return ranges
}

// Verdict returns what a tenant with nothing but a template would break of one policy, since an admission policy cannot read templates.
func Verdict(policy *v1alpha1.TenantPolicy, template *v1alpha1.TenantTemplate) v1alpha1.TemplateVerdict {
	set, spec := Set{policy}, template.Spec.Tenant.DeepCopy()
	spec.Default()
	found := slices.Concat(set.Spec(spec, ""), set.Life(spec))
	if allowed := policy.Spec.AllowPrivilegedWorkers; allowed != nil && !*allowed &&
		slices.ContainsFunc(template.Spec.NodePools, func(pool v1alpha1.TemplateNodePool) bool { return pool.Pods != nil }) {
		found = append(found, privilegedRefusal(policy))
	}
	verdict := v1alpha1.TemplateVerdict{Name: template.Name}
	for _, violation := range slices.Backward(found) {
		// What no policy grants is not this one's to say: another may grant it.
		if violation.Policy == "" {
			continue
		} else if verdict.Breaks == nil {
			verdict.Breaks = map[string]string{}
		}
		violation.What += ", as TenantTemplate " + template.Name + " would have it"
		verdict.Breaks[violation.Rule] = violation.String()
	}
	return verdict
}
