package policyrules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// ProtectionRule refuses only a new tenant. One that runs must be able to give up its protection, or nobody could ever delete it.
const ProtectionRule = "require.deletionProtection"

// each returns a violation for each policy in which judge finds something.
func (s Set) each(rule string, judge func(*v1alpha1.TenantPolicySpec) (what, allowed string)) (found []Violation) {
	for _, policy := range s {
		if what, allowed := judge(&policy.Spec); what != "" {
			found = append(found, Violation{Policy: policy.Name, Rule: rule, What: what, Allowed: allowed})
		}
	}
	return found
}

func (s Set) sizes(spec *v1alpha1.TenantClusterSpec) []Violation {
	quota, replicas := resource.NewQuantity(spec.DataStore.QuotaBytes(), resource.BinarySI), *cmp.Or(spec.ControlPlane.Replicas, new(int32(1)))
	return slices.Concat(
		s.each("maxQuota", func(p *v1alpha1.TenantPolicySpec) (string, string) {
			if p.MaxQuota == nil || quota.Value() <= p.MaxQuota.Value() {
				return "", ""
			}
			return "a dataStore.quota of " + quota.String(), new(*p.MaxQuota).String()
		}),
		s.each("maxReplicas", func(p *v1alpha1.TenantPolicySpec) (string, string) {
			if p.MaxReplicas == nil || replicas <= *p.MaxReplicas {
				return "", ""
			}
			return fmt.Sprintf("%d replicas", replicas), fmt.Sprint(*p.MaxReplicas)
		}))
}

func (s Set) required(rule, field string, has bool, demands func(v1alpha1.Requirements) bool) []Violation {
	return s.each("require."+rule, func(p *v1alpha1.TenantPolicySpec) (string, string) {
		if has || !demands(p.Require) {
			return "", ""
		}
		return "a tenant without " + field, "true"
	})
}

func (s Set) records(spec *v1alpha1.TenantClusterSpec) []Violation {
	return slices.Concat(
		s.required("backup", "backup.schedule", normal(spec.Backup.Schedule) != "", func(r v1alpha1.Requirements) bool { return r.Backup }),
		s.required("audit", "an audit policy", normal(spec.Audit.Policy+spec.Audit.PolicyConfigMapName) != "", func(r v1alpha1.Requirements) bool { return r.Audit }))
}

// Life judges how a tenant ends. It does not hold for a pool's tenant, which ends with its claim.
func (s Set) Life(spec *v1alpha1.TenantClusterSpec) []Violation {
	return slices.Concat(s.TTL(spec.TTL),
		s.required("deletionProtection", "deletionProtection", spec.DeletionProtection, func(r v1alpha1.Requirements) bool { return r.DeletionProtection }))
}

// TTL judges the ttl of any kind. Nil is a life without end.
func (s Set) TTL(ttl *metav1.Duration) []Violation {
	return s.each("maxTTL", func(p *v1alpha1.TenantPolicySpec) (string, string) {
		switch {
		case p.MaxTTL == nil || ttl != nil && ttl.Duration <= p.MaxTTL.Duration:
			return "", ""
		case ttl == nil:
			return "a tenant without a ttl", p.MaxTTL.Duration.String()
		default:
			return "a ttl of " + ttl.Duration.String(), p.MaxTTL.Duration.String()
		}
	})
}

// Shortest returns the least of a ttl, which may be nil, and each maxTTL.
func (s Set) Shortest(ttl *metav1.Duration) *metav1.Duration {
	for _, policy := range s {
		if limit := policy.Spec.MaxTTL; limit != nil && (ttl == nil || limit.Duration < ttl.Duration) {
			ttl = limit
		}
	}
	return ttl.DeepCopy()
}

// Template judges the name of a TenantTemplate, which may be empty.
func (s Set) Template(name string) []Violation {
	if name == "" {
		return nil
	}
	return s.listed("allowedTemplates", "TenantTemplate "+name, func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedTemplates },
		func(entry string) bool { return entry == name })
}

// Access judges a credential. Roles and groups are compared as RBAC does, with their case.
func (s Set) Access(spec *v1alpha1.TenantAccessSpec) []Violation {
	// One without a ttl gets no more than is allowed.
	found := append(s.TTL(cmp.Or(spec.TTL, &metav1.Duration{})), s.each("allowedAccessRoles", func(p *v1alpha1.TenantPolicySpec) (string, string) {
		if spec.ClusterRole == "" || len(p.AllowedAccessRoles) == 0 ||
			slices.ContainsFunc(p.AllowedAccessRoles, func(entry string) bool { return strings.TrimSpace(entry) == spec.ClusterRole }) {
			return "", ""
		}
		return "the role " + spec.ClusterRole, shown(p.AllowedAccessRoles)
	})...)
	for _, group := range spec.Groups {
		found = append(found, s.each("allowedAccessGroups", func(p *v1alpha1.TenantPolicySpec) (string, string) {
			if len(p.AllowedAccessRoles)+len(p.AllowedAccessGroups) == 0 ||
				slices.ContainsFunc(p.AllowedAccessGroups, func(entry string) bool { return matches(strings.TrimSpace(entry), string(group)) }) {
				return "", ""
			}
			return "the group " + string(group), cmp.Or(shown(p.AllowedAccessGroups), "none")
		})...)
	}
	return found
}

func shown(entries []string) string { return fmt.Sprintf("%.200s", strings.Join(entries, ", ")) }
