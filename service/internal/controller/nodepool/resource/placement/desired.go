package placement

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/poolkey"
	"berth.dev/berth/service/internal/workers/spread"
)

const (
	defaultReplaceAfter = 5 * time.Minute
	defaultMaxLost      = "40%"
)

// groups sorts the hosts whose release has yet to begin.
type groups struct {
	// kept count towards the replicas. lost are due for replacement, and unwanted no longer match the selector.
	kept, lost, unwanted []controllercontext.Member
	// tooManyLost, if set, is why lost hosts are among the kept.
	tooManyLost error
}

func sortMembers(cc *controllercontext.Context) (g groups) {
	staying := cc.Members(controllercontext.Member.Staying)
	lost := cc.Members(func(m controllercontext.Member) bool { return m.Staying() && m.Lost() })
	limit := controllercontext.Share(cmp.Or(cc.Object.Spec.MaxLost, new(intstr.FromString(defaultMaxLost))), len(staying))
	if limit > 0 && len(lost) > limit {
		g.tooManyLost = chain.Invalid(v1alpha1.ReasonTooManyLost,
			"%d of %d %ss are unreachable, such as %s, which is more than spec.maxLost lets be replaced; check the network, then raise it or delete the "+
				"Hosts or management Nodes that are gone",
			len(lost), len(staying), cc.Noun(), lost[0].Name)
	}
	for _, m := range staying {
		switch {
		case tenantstate.Annotated(m.Host):
			g.kept = append(g.kept, m)
		case m.Lost() && len(lost) <= limit && cc.Reached(replacementTime(cc, m)):
			g.lost = append(g.lost, m)
		case !cc.Selects(m.Host):
			g.unwanted = append(g.unwanted, m)
		default:
			g.kept = append(g.kept, m)
		}
	}
	return g
}

// replacementTime counts from the later of the two silences, and from the tenant's last return.
func replacementTime(cc *controllercontext.Context, m controllercontext.Member) time.Time {
	var since int64
	since = max(since, tenantstate.Condition(m.Host, v1alpha1.ConditionReachable).LastTransitionTime.Unix(),
		tenantstate.Condition(cc.Tenant, v1alpha1.ConditionReady).LastTransitionTime.Unix())
	// The tenant's admin can write any time to a Node.
	if m.Node != nil && m.Node.Since <= cc.Now.Unix() {
		since = max(since, m.Node.Since)
	}
	return time.Unix(since, 0).Add(cmp.Or(cc.Object.Spec.ReplaceAfter, &metav1.Duration{Duration: defaultReplaceAfter}).Duration)
}

// replaced returns the lost hosts whose places are taken.
func replaced(cc *controllercontext.Context, g groups) []controllercontext.Member {
	return g.lost[min(max(poolkey.Replicas(cc.Object)-len(g.kept), 0), len(g.lost)):]
}

// leaving returns the hosts whose release begins now.
func leaving(cc *controllercontext.Context, g groups) []controllercontext.Member {
	replicas, serving := poolkey.Replicas(cc.Object), 0
	for _, m := range g.kept {
		if m.Serves() {
			serving++
		}
	}
	// An unwanted host stays until another serves in its place.
	going := slices.Concat(shrink(g.unwanted, len(g.unwanted)-max(replicas-serving, 0)), shrink(g.kept, len(g.kept)-replicas))
	busy := cc.Members(func(m controllercontext.Member) bool {
		return m.At(v1alpha1.ClaimLeaving, v1alpha1.ClaimDraining, v1alpha1.ClaimUpgrading)
	})
	room := cc.MaxUnavailable() - len(busy)
	return slices.DeleteFunc(going, func(m controllercontext.Member) bool {
		if m.Serves() {
			room--
		}
		return m.Serves() && room < 0
	})
}

func shrink(members []controllercontext.Member, n int) (chosen []controllercontext.Member) {
	members = slices.DeleteFunc(slices.Clone(members), func(m controllercontext.Member) bool { return tenantstate.Annotated(m.Host) })
	for _, host := range spread.Shrink(weigh(members), n) {
		chosen = append(chosen, members[slices.IndexFunc(members, func(m controllercontext.Member) bool { return m.Name == host.Name })])
	}
	return chosen
}

func weigh(members []controllercontext.Member) []spread.Host {
	hosts := make([]spread.Host, len(members))
	for i, m := range members {
		hosts[i] = spread.Host{Name: m.Name, Domain: m.Spec.FailureDomain}
		if m.Serves() {
			hosts[i].Worth = 2
		} else if !m.Lost() {
			hosts[i].Worth = 1
		}
	}
	return hosts
}
