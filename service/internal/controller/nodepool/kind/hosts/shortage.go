package hosts

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// maxQuarantined keeps a fault of the tenant's from using up every host.
const maxQuarantined = 3

// mayClaim says why the pool must take no further host, if so. Machines may reach an address that the operator cannot.
func mayClaim(cc *controllercontext.Context) error {
	if c := meta.FindStatusCondition(cc.Tenant.Status.Conditions, v1alpha1.ConditionJoinable); c == nil {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for tenant %s to take nodes", cc.Tenant.Name)
	} else if c.Status != metav1.ConditionTrue && c.Reason != v1alpha1.ReasonEndpointUnreachable {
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
			"hosts %s could not join, so the pool tries no others; fix what their status shows, and run berth host retry on each", strings.Join(failed, ", "))
	}
	return nil
}

// shortage says what the pool lacks once it has claimed the free hosts, and what has become of the others that match.
func shortage(cc *controllercontext.Context, lacking int, free []*v1alpha1.Host) error {
	matching := slices.DeleteFunc(slices.Clone(cc.Hosts), func(host *v1alpha1.Host) bool { return !cc.Selects(host) })
	for i, host := range matching {
		if slices.Contains(free, host) {
			matching[i] = host.DeepCopy()
			matching[i].Status.Claim = &v1alpha1.HostClaim{Owner: poolkey.Owner(cc.Object), Step: v1alpha1.ClaimJoining}
		}
	}
	states, coming := hostkey.Census(matching, cc.Tenant.Status.ID, hostkey.CgroupDriver(cc.Tenant))
	if len(matching) == 0 {
		return chain.Invalid(v1alpha1.ReasonNoMatchingHosts,
			"no Host of this namespace matches spec.hosts.selector (%s); add one with berth host add, or label one. "+
				"For workers without machines, make a pool with pods: {} or microVMs: {}", cmp.Or(cc.Selector.String(), "any"))
	}
	if coming >= lacking {
		return chain.Waiting(v1alpha1.ReasonReleasing, "waiting for hosts that are being reset")
	}
	return chain.Invalid(v1alpha1.ReasonInsufficientHosts,
		"the pool lacks %d of %d hosts, and none that matches is free (%s); add or fix hosts, or lower spec.replicas",
		lacking, poolkey.Replicas(cc.Object), states)
}
