package storeproxy

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"berth.dev/berth/service/internal/store/proxyreport"
)

const (
	// historyTime is the longest that a store keeps what has been overwritten.
	historyTime = 10 * time.Minute
	// revisionBytes is what etcd stores with each write, beside the key and the value.
	revisionBytes = 96

	// While a neighbour writes, a tenant gets sharedRate bytes a second through each replica, after a first sharedBurst.
	// Each write counts as writeCost bytes more than it has, for the time that even the smallest takes.
	sharedRate  = 2 << 20
	sharedBurst = 8 << 20
	writeCost   = 8 << 10
	// peakWrites a second also holds within that first burst, which would otherwise reach the store all at once.
	peakWrites = 500

	// roomInterval is how often a write that waits for room looks again.
	roomInterval = 50 * time.Millisecond
)

// share delays the writes of a tenant that would fill or slow its store. It refuses none.
// Leases have a queue of their own, so a tenant that is slowed keeps its nodes and leaders.
type share struct {
	id              string
	space           *space
	objects, leases *queue
	incidents       incidents
}

type queue struct {
	turn       slots
	rate, peak *rate.Limiter

	mutex sync.Mutex
	// history is the bytes written as of at. Each counts less as it ages.
	history float64
	at      time.Time
	// uncounted is the bytes that have been let through, and that the meter has yet to see.
	uncounted int64
}

func newShare(id string, space *space) *share {
	newQueue := func() *queue {
		return &queue{turn: make(slots, 1), rate: rate.NewLimiter(sharedRate, sharedBurst), peak: rate.NewLimiter(peakWrites, 2)}
	}
	return &share{id: id, space: space, objects: newQueue(), leases: newQueue()}
}

func (s *share) queue(leases bool) *queue {
	if leases {
		return s.leases
	}
	return s.objects
}

// add returns the bytes of history that count at now, after adding to those that are counted and those that are not.
func (q *queue) add(now time.Time, counted, uncounted int64) int64 {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if age := now.Sub(q.at); age > 0 {
		q.history, q.at = q.history*math.Exp(-float64(age)/float64(historyTime)), now
	}
	q.history += float64(counted)
	q.uncounted += uncounted
	return int64(q.history) + q.uncounted
}

// written takes in a write that the meter has seen.
func (s *share) written(leases bool, size int) {
	now, bytes := time.Now(), int64(size+revisionBytes)
	s.queue(leases).add(now, bytes, 0)
	s.space.written(s.id, leases, bytes, now)
}

func (s *share) hasRoom(leases bool) bool {
	return s.queue(leases).add(time.Now(), 0, 0) <= s.space.allowance(leases)
}

// take waits until the tenant may write so many bytes. It returns errStale if the session ends first.
func (s *share) take(ctx, session context.Context, leases bool, size int) (release func(), err error) {
	q, bytes := s.queue(leases), int64(size+revisionBytes)
	if err := q.turn.take(ctx); err != nil {
		return nil, err
	}
	defer q.turn.free()
	if now := time.Now(); s.space.contended(s.id, now) {
		time.Sleep(q.peak.ReserveN(now, 1).DelayFrom(now))
		err = s.pause(ctx, session, proxyreport.Rate, q.rate.ReserveN(time.Now(), size+writeCost).Delay())
	}
	for err == nil && !s.hasRoom(leases) {
		err = s.pause(ctx, session, proxyreport.History, roomInterval)
	}
	if err != nil {
		return nil, err
	}
	q.add(time.Now(), 0, bytes)
	return func() { q.add(time.Now(), 0, -bytes) }, nil
}

func (s *share) pause(ctx, session context.Context, cause string, duration time.Duration) error {
	if duration == 0 {
		return nil
	}
	s.incidents.delayBy(cause, duration)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-session.Done():
		return errStale
	case <-time.After(duration):
		return nil
	}
}
