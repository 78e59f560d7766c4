package policyrules

import (
	"net/netip"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const privileged = "nodes that are privileged pods"

func privilegedRefusal(policy *v1alpha1.TenantPolicy) Violation {
	return Violation{Policy: policy.Name, Rule: "allowPrivilegedWorkers", What: privileged, Allowed: "false"}
}

// PrivilegedWorkers returns why nodes may not be privileged pods, or "".
func (s Set) PrivilegedWorkers() string {
	refusal := "No TenantPolicy of this namespace allows " + privileged + "; ask the platform's admin for one with allowPrivilegedWorkers: true, or use microVMs"
	for _, policy := range s {
		if allowed := policy.Spec.AllowPrivilegedWorkers; allowed != nil && !*allowed {
			return privilegedRefusal(policy).String()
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
