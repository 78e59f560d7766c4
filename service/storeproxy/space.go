package storeproxy

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// assumedRoom counts as free in a store that reports no limit: PostgreSQL, and etcd before version 3.6.
	assumedRoom = 512 << 20
	// silentFor is how long the store may fail to answer before a replica is not ready.
	silentFor = 10 * time.Second
	// activeFor is how long a tenant counts as a busy one's neighbour after it has written.
	activeFor = time.Second
)

// space is what all tenants of a store share: the room in its database, and its time.
type space struct {
	mutex sync.Mutex
	// limit is 0 until the store has answered. inUse is its last answer, plus what was written since.
	limit, inUse int64
	answeredAt   time.Time
	// last and other are the two tenants that wrote last, leases apart.
	last, other activity
}

type activity struct {
	id string
	at time.Time
}

// allowance is how much recent history one tenant may have: as much as is still free. So one that writes without end
// gets half of the room, n such tenants get 1/(n+1) each, and a quiet one never waits. Leases may use more of the store.
func allowance(limit, inUse int64, leases bool) int64 {
	usable := limit / 100 * 80
	if leases {
		usable = limit / 100 * 95
	}
	return max(usable-inUse, limit/200)
}

func (s *space) allowance(leases bool) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return allowance(s.limit, s.inUse, leases)
}

func (s *space) written(id string, leases bool, bytes int64, now time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.inUse += bytes; leases {
		return
	} else if s.last.id != id {
		s.other = s.last
	}
	s.last = activity{id, now}
}

// contended reports whether a tenant other than id has just written.
func (s *space) contended(id string, now time.Time) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	neighbour := s.last
	if neighbour.id == id {
		neighbour = s.other
	}
	return now.Sub(neighbour.at) < activeFor
}

func (s *space) answered(now time.Time) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return now.Sub(s.answeredAt) < silentFor
}

func (s *space) follow(ctx context.Context, store store) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		status, err := store.status(ctx)
		if err != nil {
			return // The last answer stands, and requests report the store's errors.
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.limit, s.inUse, s.answeredAt = status.DbSizeQuota, status.DbSizeInUse, time.Now(); s.limit <= 0 {
			s.limit, s.inUse = assumedRoom, 0
		}
	}, time.Second)
}
