package describe

import (
	"fmt"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

func quotaUsage(usage v1alpha1.Usage) string {
	switch {
	case usage.Used == nil && usage.Quota == nil:
		return "<unknown>"
	case usage.Used == nil:
		return "<unknown> of " + usage.Quota.String()
	case usage.Quota == nil || usage.Quota.IsZero():
		return usage.Used.String()
	}
	return fmt.Sprintf("%s of %s (%d%%)", usage.Used, usage.Quota, int(100*usage.Used.AsApproximateFloat64()/usage.Quota.AsApproximateFloat64()))
}

// rotations leaves out the keys that were never rotated.
func (p page) rotations(t *v1alpha1.TenantCluster) string {
	var parts []string
	for _, key := range tenant.Keys {
		switch r := tenant.RotationOf(t, key); {
		case r.Stage != "":
			part := fmt.Sprintf("%s #%d in stage %s", key, r.Target, r.Stage)
			if r.Since != nil {
				part += " for " + terminal.Age(r.Since.Time, p.now)
			}
			parts = append(parts, part)
		case r.Open():
			parts = append(parts, fmt.Sprintf("%s #%d asked for", key, r.Last()))
		case r.Completed > 0:
			parts = append(parts, fmt.Sprintf("%s #%d complete", key, r.Completed))
		}
	}
	return strings.Join(parts, "; ")
}
