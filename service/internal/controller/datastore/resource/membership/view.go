package membership

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/storekey"
)

// view is all that a plan is made from.
type view struct {
	Now      time.Time
	Wanted   int
	Template storekey.Stamp
	Members  []member
	// Listed is true when the leader has listed the members. Without that, no seat is known.
	Listed bool
	// Next is the seat of the member that would come after the last.
	Next seat
	// Strangers is true when etcd lists a member that Berth did not add.
	Strangers bool
}

// seat is a member's place in etcd's own list.
type seat int

const (
	absent seat = iota
	learner
	voter
)

type member struct {
	// StoreMember is what the status records.
	v1alpha1.StoreMember
	Seat   seat
	SeatID uint64
	// Answers is true when it answers with the store's data, and Diverged when its revisions are not the store's.
	Answers, Diverged bool
	Leader            bool
	Pod               pod
	Claim             claim
}

// pod and claim have no UID if they do not exist.
type pod struct {
	UID                           types.UID
	Stamp                         storekey.Stamp
	Ready, Terminating, Scheduled bool
	// Faulty is true when it is not merely starting, and Pulling when it lacks an image.
	Faulty, Pulling bool
	// ContainersReady is also true for a pod that is unready only because its node is silent.
	ContainersReady bool
	// Since is when Ready last changed.
	Since time.Time
}

type claim struct {
	UID                      types.UID
	Bound, Terminating, Lost bool
}

func (m member) healthy() bool {
	return m.Seat == voter && m.Answers && m.Pod.Ready && !m.Pod.Terminating
}

// dueForRestart is false for a leader that lacks only Berth's newer tuning.
func (v view) dueForRestart(m member) bool {
	return m.Pod.Stamp.Run != v.Template.Run || m.Pod.Stamp.Tuning != v.Template.Tuning && !m.Leader && len(v.Members) > 1
}

func (v view) others(i int) []member { return slices.Delete(slices.Clone(v.Members), i, i+1) }

func allHealthy(members []member) bool {
	return !slices.ContainsFunc(members, func(m member) bool { return m.State != v1alpha1.MemberVoting || !m.healthy() })
}
