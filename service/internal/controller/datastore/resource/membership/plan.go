package membership

import (
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/storekey"
)

// action is one move. Each takes effect before the next is planned, so work that is cut short goes on from anywhere.
type action string

const (
	wait action = ""
	// record stores a member's new state in the status.
	record action = "record"
	// remove, add and promote change etcd's list.
	remove  action = "remove"
	add     action = "add"
	promote action = "promote"
	// discard deletes the claim and pod of a member that has been removed.
	discard action = "discard"
	// restart deletes pods, and keeps their claims.
	restart action = "restart"
)

type step struct {
	Action action
	// Members holds ordinals. Only restart may have more than one.
	Members []int
	// State is what record stores, and Why is why it stores Leaving.
	State v1alpha1.MemberState
	Why   string
}

func do(a action, i int) step { return step{Action: a, Members: []int{i}} }

func enter(state v1alpha1.MemberState, i int) step {
	return step{Action: record, Members: []int{i}, State: state}
}

// plan returns the next move. It takes out, adds or promotes a member only while all others are healthy voters.
func plan(v view) step {
	if v.Template == (storekey.Stamp{}) {
		return step{}
	}
	if stuck := stuckPods(v); len(stuck) > 0 {
		return step{Action: restart, Members: stuck}
	}
	if !v.Listed {
		return step{}
	}
	if i := slices.IndexFunc(v.Members, func(m member) bool { return m.State != v1alpha1.MemberVoting }); i >= 0 {
		return carryOn(v, i)
	}
	if v.Next != absent {
		return enter(v1alpha1.MemberJoining, len(v.Members))
	}
	for i, m := range v.Members {
		if m.Seat == learner {
			return enter(v1alpha1.MemberJoining, i)
		}
		if leave, ok := giveUp(v, i); ok {
			return leave
		}
	}
	if !allHealthy(v.Members) || v.Strangers {
		return step{}
	}
	// Growth comes first, since only a store of three can spare a member for a restart.
	if len(v.Members) < v.Wanted {
		return do(add, len(v.Members))
	}
	for i, m := range slices.Backward(v.Members) {
		if v.dueForRestart(m) {
			return do(restart, i)
		}
	}
	return step{}
}

// carryOn takes the one member that is not Voting a move further.
func carryOn(v view, i int) step {
	m, safe := v.Members[i], allHealthy(v.others(i)) && !v.Strangers
	leaving := m.State == v1alpha1.MemberLeaving
	switch {
	case leaving && m.Seat == absent:
		return enter(v1alpha1.MemberRejoining, i)
	case leaving && safe:
		return do(remove, i)
	case m.healthy():
		// For one that was to leave: it is back, and the store needs it now.
		return enter(v1alpha1.MemberVoting, i)
	case !safe:
		return step{}
	case m.Seat == absent && m.Claim.UID != "" && m.Claim.UID == m.ClaimUID:
		if m.Claim.Terminating && m.Pod.UID == "" {
			return step{}
		}
		return do(discard, i)
	case m.Seat == absent:
		return do(add, i)
	}
	if leave, ok := giveUp(v, i); ok {
		return leave
	}
	if m.Seat == learner && m.Answers {
		return do(promote, i)
	}
	return step{}
}

// stuckPods returns the outdated pods that do the store no good as they are.
func stuckPods(v view) (ordinals []int) {
	// A template on which a member fails must not spread to members that are down for a moment.
	suspect := slices.ContainsFunc(v.Members, func(m member) bool { return m.Pod.Faulty && m.Pod.Stamp.RunsLike(v.Template) })
	for i, m := range v.Members {
		var stuck bool
		switch stamp := m.Pod.Stamp; {
		case m.Pod.UID == "" || m.Pod.Terminating:
		case stamp.Keys != "" && stamp.Keys != v.Template.Keys:
			stuck = true
		case m.Pod.ContainersReady:
			// It may well serve: after an outage of the management API, every node can seem silent at once.
		case !stamp.RunsLike(v.Template):
			stuck = !m.Pod.Ready && !suspect
		default:
			stuck = m.Pod.Faulty && stamp.Start != v.Template.Start
		}
		if stuck {
			ordinals = append(ordinals, i)
		}
	}
	return ordinals
}
