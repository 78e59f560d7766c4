package policyrules

import (
	"net/netip"
	"strings"
)

// PrivilegedWorkers returns why nodes may not be privileged pods, or "".
func (s Set) PrivilegedWorkers() string {
	const what = "nodes that are privileged pods"
	refusal := "No TenantPolicy of this namespace allows " + what + "; ask the platform's admin for one with allowPrivilegedWorkers: true, or use microVMs"
	for _, policy := range s {
		if allowed := policy.Spec.AllowPrivilegedWorkers; allowed != nil && !*allowed {
			return Violation{Policy: policy.Name, Rule: "allowPrivilegedWorkers", What: what, Allowed: "false"}.String()
		} else if allowed != nil {
			refusal = ""
		}
	}
	return refusal
}

// WorkerRanges returns what the policies open to nodes that are pods or microVMs.
func (s Set) WorkerRanges() (ranges []netip.Prefix) {
	for _, policy := range s {
		for _, text := range policy.Spec.AllowedWorkerRanges {
			if prefix, err := netip.ParsePrefix(strings.TrimSpace(text)); err == nil { // The CRD admits no other text.
				ranges = append(ranges, prefix.Masked())
			}
		}
	}
	return ranges
}
