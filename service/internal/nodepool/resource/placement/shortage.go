package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/hostkey"
	"berth.dev/berth/service/internal/nodepool/controllercontext"
	"berth.dev/berth/service/internal/poolkey"
)

// maxQuarantined keeps a fault of the tenant's from using up every host.
const maxQuarantined = 3

// mayClaim says why the pool must take no further host, if so.
func mayClaim(cc *controllercontext.Context) error {
	if c := meta.FindStatusCondition(cc.Tenant.Status.Conditions, v1alpha1.ConditionJoinable); c == nil {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for tenant %s to take nodes", cc.Tenant.Name)
	} else if c.Status != metav1.ConditionTrue {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "no machine can join tenant %s: %s", cc.Tenant.Name, c.Message)
	}
	var failed []string
	for _, host := range cc.Hosts {
		if q := host.Status.Quarantine; q != nil && q.Owner.UID == cc.Object.UID {
			failed = append(failed, host.Name)
		}
	}
	if len(failed) >= maxQuarantined {
		return chain.Invalid(v1alpha1.ReasonJoinFailed,
			"hosts %s could not join, so the pool tries no others; mend what their status shows, and run berth host retry on each", strings.Join(failed, ", "))
	}
	return nil
}

// shortage says what the pool lacks, and what has become of the hosts that match.
func shortage(cc *controllercontext.Context, lacking int) error {
	states, coming := map[string][]string{}, 0
	for _, host := range cc.Hosts {
		if !matches(cc, host) {
			continue
		}
		state := strings.ToLower(string(cmp.Or(host.Status.Phase, v1alpha1.HostEnrolling)))
		switch claim := host.Status.Claim; {
		case host.DeletionTimestamp != nil:
			state = "being deleted"
		case hostkey.Paused(host):
			state = "paused"
		case !hostkey.Reachable(host) || host.Status.Quarantine != nil:
		case claim == nil && host.Status.Phase != v1alpha1.HostQuarantined, claim != nil && claim.Step.Resets():
			coming++
		case claim != nil:
			state = "claimed by " + claim.Owner.Kind + " " + claim.Owner.Name
		}
		states[state] = append(states[state], host.Name)
	}
	if len(states) == 0 {
		return chain.Invalid(v1alpha1.ReasonNoMatchingHosts,
			"no Host of this namespace matches spec.hosts.selector (%s); add one with berth host add, or label one", cmp.Or(cc.Selector.String(), "any"))
	}
	if coming >= lacking {
		return chain.Waiting(v1alpha1.ReasonReleasing, "waiting for hosts that are being reset")
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(states)) {
		names := states[state]
		if len(names) > 3 {
			names = append(names[:3], fmt.Sprintf("%d more", len(names)-3))
		}
		parts = append(parts, state+": "+strings.Join(names, ", "))
	}
	return chain.Invalid(v1alpha1.ReasonInsufficientHosts, "the pool lacks %d of %d hosts, and none that matches is free (%s); add or mend hosts, or lower spec.replicas",
		lacking, poolkey.Replicas(cc.Object), strings.Join(parts, "; "))
}
