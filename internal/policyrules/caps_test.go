package policyrules

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestMain(m *testing.M) { seeded.Run(m, 200) }

func rulesOf(found []Violation) (rules []string) {
	for _, violation := range found {
		rules = append(rules, violation.Rule)
	}
	return rules
}

func TestCaps(t *testing.T) {
	for name, c := range map[string]struct {
		policy, spec string
		want         []string
	}{
		"at the caps": {
			"{maxQuota: 1Gi, maxTTL: 1h, maxReplicas: 2, allowedTemplates: [ci]}",
			"dataStore: {quota: 1024Mi}, ttl: 60m, controlPlane: {replicas: 2}, templateName: ci", nil,
		},
		"above them": {
			"{maxQuota: 1Gi, maxTTL: 1h, maxReplicas: 2, allowedTemplates: [ci]}",
			"dataStore: {quota: 1025Mi}, ttl: 61m, controlPlane: {replicas: 3}, templateName: other", []string{"allowedTemplates", "maxQuota", "maxReplicas", "maxTTL"},
		},
		"what is left out counts too": {"{maxQuota: 256Mi, maxTTL: 1h, allowedTemplates: [ci]}", "", []string{"maxQuota", "maxTTL"}},
		"false requires nothing":      {"{require: {backup: false}}", "", nil},
		"requirements": {
			"{require: {backup: true, audit: true, deletionProtection: true}}", "", []string{"require.backup", "require.audit", ProtectionRule},
		},
		"that are met": {
			"{require: {backup: true, audit: true, deletionProtection: true}}", "backup: {schedule: '@daily'}, audit: {policy: a}, deletionProtection: true", nil,
		},
	} {
		set, spec := Set{parse[v1alpha1.TenantPolicy](t, "metadata: {name: p}, spec: "+c.policy)}, parse[v1alpha1.TenantClusterSpec](t, c.spec)
		if diff := cmp.Diff(c.want, rulesOf(append(set.Spec(spec, ""), set.Life(spec)...))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAccess(t *testing.T) {
	access := parse[v1alpha1.TenantAccessSpec](t, "user: a, clusterRole: view, groups: [team-a], ttl: 2h")
	for policy, want := range map[string][]string{
		"{}": nil,
		"{allowedAccessRoles: [' view'], allowedAccessGroups: [team-*]}":          nil,
		"{allowedAccessRoles: [view]}":                                            {"allowedAccessGroups"},
		"{allowedAccessRoles: [View], allowedAccessGroups: [Team-*], maxTTL: 1h}": {"maxTTL", "allowedAccessRoles", "allowedAccessGroups"},
	} {
		if diff := cmp.Diff(want, rulesOf(Set{parse[v1alpha1.TenantPolicy](t, "spec: "+policy)}.Access(access))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", policy, diff)
		}
	}
}

func TestVersionRangesSayWhatTheTextDoes(t *testing.T) {
	const term = `(>=|>|<|<=|=|!=|~|\^)?1\.3[2-6](\.([0-9]|1[0-2]|x))?`
	rapid.Check(t, func(t *rapid.T) {
		policy := &v1alpha1.TenantPolicy{}
		policy.Spec.AllowedVersions = rapid.StringMatching(term+`((, | \|\| | - )`+term+`){0,2}`).Draw(t, "range")
		ranges := VersionRanges(policy)
		for minor := int32(32); minor < 40; minor++ {
			for patch := range int32(15) {
				version, n := fmt.Sprintf("v1.%d.%d", minor, patch), minor*perMinor+patch
				inRange := slices.ContainsFunc(ranges, func(r v1alpha1.VersionRange) bool { return r.From <= n && n < r.Before })
				if allowed := len(Set{policy}.Version(version)) == 0; allowed != inRange {
					t.Fatalf("%s is allowed: %t; the ranges are %v", version, allowed, ranges)
				}
			}
		}
	})
}
