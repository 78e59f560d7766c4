//go:build e2e

package management_test

import (
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

var faultTenants = []string{"red", "green", "blue"}

// plannedFault strikes delay after the one before it. If strike returns a way to heal, that is called at the end of the round, no sooner than lasts.
type plannedFault struct {
	name         string
	delay, lasts time.Duration
	strike       func(*testing.T, *faultRun) (heal func())
}

// planFaults deals 44 faults, with a fixed number of each kind, into rounds. The faults of a round overlap.
func planFaults(random *rand.Rand) [][]plannedFault {
	rounds := make([][]plannedFault, 6)
	deal := func(count int, f func() plannedFault) {
		for _, i := range random.Perm(len(rounds))[:count] {
			next := f()
			next.delay = time.Duration(random.IntN(2000)) * time.Millisecond
			rounds[i] = append(rounds[i], next)
		}
	}
	deal(4, killLeaderFault)
	deal(6, func() plannedFault { return killMemberFault(random.IntN(3)) })
	deal(3, func() plannedFault { return killProxyFault(random.IntN(2)) })
	for tenant := range faultTenants {
		deal(4, func() plannedFault { return killControlPlaneFault(tenant) })
	}
	for _, round := range rounds {
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
	}
	deal(2, func() plannedFault { return cutMemberFault(random.IntN(3), 15*time.Second) })
	deal(2, func() plannedFault { return cutStoreFault(time.Duration(5+random.IntN(6)) * time.Second) })
	deal(1, func() plannedFault { return cutNodeFault(further[random.IntN(2)], 15*time.Second) })
	deal(2, func() plannedFault { return fillDisksFault(smallDisks()[:1+random.IntN(2)], 10*time.Second) })
	// These come last in their rounds, since the others need the management API to find their pods.
	deal(3, restartManagementFault)

	// The hardest case for the limit: the leader dies before it has reported an outage that goes on.
	leader := killLeaderFault()
	leader.delay = time.Duration(2+random.IntN(6)) * time.Second
	member, tenant := random.IntN(3), random.IntN(len(faultTenants))
	rounds = append(rounds,
		[]plannedFault{cutStoreFault(staleReadyLimit + 10*time.Second), leader},
		[]plannedFault{
			clockJumpFault("the operator's leader", func(t *testing.T, _ *faultRun) *corev1.Pod { return leaderPod(t) }),
			clockJumpFault("a store member", func(t *testing.T, r *faultRun) *corev1.Pod { return r.member(t, member) }),
			clockJumpFault("a control plane", func(t *testing.T, r *faultRun) *corev1.Pod { return r.controlPlane(t, tenant) }),
		},
		[]plannedFault{moveFault(random.IntN(len(faultTenants)), killLeaderFault())},
		[]plannedFault{moveFault(random.IntN(len(faultTenants)), killProxyFault(random.IntN(2)))},
		[]plannedFault{moveFault(random.IntN(len(faultTenants)), cutStoreFault(5*time.Second))},
		[]plannedFault{loseNodeFault()})
	random.Shuffle(len(rounds), func(i, j int) { rounds[i], rounds[j] = rounds[j], rounds[i] })
	return rounds
}
