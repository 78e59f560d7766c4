package etcdtest

import (
	"cmp"
	"context"
	"time"

	"berth.dev/berth/service/internal/store/etcd"
)

// Moves is how a simulated store's tenant moves. No data goes anywhere.
type Moves struct {
	Forwarding bool
	// Failure, if set, ends each try before the handover.
	Failure error
	Tries   int
	Moved   bool
	// Copies says of each ID that has one whether it is complete.
	Copies map[string]bool
}

// Move implements etcd.Moves.
func (s *Store) Move(context.Context, string, etcd.Store) (time.Duration, error) {
	return 0, cmp.Or(s.do(func() { s.Moves.Tries, s.Moves.Moved = s.Moves.Tries+1, s.Moves.Moved || s.Moves.Failure == nil }), s.Moves.Failure)
}

// Settle implements etcd.Moves.
func (s *Store) Settle(context.Context, string, etcd.Store) (moved bool, err error) {
	err = s.do(func() { moved = s.Moves.Moved })
	return moved, err
}

// EraseCopies implements etcd.Moves.
func (s *Store) EraseCopies(_ context.Context, unneeded func(string, bool) (bool, error)) error {
	for id, complete := range s.Moves.Copies {
		if erase, err := unneeded(id, complete); err != nil {
			return err
		} else if erase {
			delete(s.Moves.Copies, id)
		}
	}
	return nil
}

// Forwards implements etcd.Moves.
func (s *Store) Forwards(context.Context) (bool, error) { return s.Moves.Forwarding, nil }
