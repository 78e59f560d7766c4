package etcdtest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/etcd"
)

// Care is a simulated store's members, and what was done to them.
type Care struct {
	// Origin is 1 unless it is set.
	Origin int64
	// Reports has one for each member that answers.
	Reports []etcd.Report
	Members []etcd.Member
	// Refusal, if set, is the answer to each change.
	Refusal error
	// Changes are as "promote 7", and name the member that was called.
	Changes []string
}

// Origin implements etcd.Care.
func (s *Store) Origin(context.Context) (int64, error) {
	return cmp.Or(s.Care.Origin, 1), s.do(func() {})
}

// Inspect implements etcd.Care. It may be called for several members at once.
func (s *Store) Inspect(_ context.Context, endpoint string) (etcd.Report, error) {
	i := slices.IndexFunc(s.Care.Reports, func(r etcd.Report) bool { return r.Endpoint == endpoint })
	if i < 0 || s.Down {
		return etcd.Report{}, chain.Transient(v1alpha1.ReasonDataStoreUnavailable, "the simulated member is down")
	}
	return s.Care.Reports[i], nil
}

// Members implements etcd.Care.
func (s *Store) Members(context.Context, string) ([]etcd.Member, error) {
	return slices.Clone(s.Care.Members), s.do(func() {})
}

// AddLearner implements etcd.Care.
func (s *Store) AddLearner(_ context.Context, leader, peerURL string) error {
	return s.change("add %s at %s", peerURL, leader)
}

// Promote implements etcd.Care.
func (s *Store) Promote(_ context.Context, leader string, id uint64) error {
	return s.change("promote %d at %s", id, leader)
}

// RemoveMember implements etcd.Care.
func (s *Store) RemoveMember(_ context.Context, leader string, id uint64) error {
	return s.change("remove %d at %s", id, leader)
}

// Compact implements etcd.Care.
func (s *Store) Compact(_ context.Context, revision int64, force bool) error {
	if force {
		return s.change("compact %d by force", revision)
	}
	return s.change("compact %d", revision)
}

// AnnounceCompaction implements etcd.Care.
func (s *Store) AnnounceCompaction(context.Context) error { return s.change("announce") }

// Defragment implements etcd.Care.
func (s *Store) Defragment(_ context.Context, endpoint string) error {
	return s.change("defragment %s", endpoint)
}

// Disarm implements etcd.Care.
func (s *Store) Disarm(context.Context) error { return s.change("disarm") }

func (s *Store) change(format string, args ...any) error {
	if s.Care.Refusal != nil {
		return s.Care.Refusal
	}
	return s.do(func() { s.Care.Changes = append(s.Care.Changes, fmt.Sprintf(format, args...)) })
}
