// Package startqueue lets only so many control planes start at once. A start takes seconds of a whole core,
// and one that gets much less misses its own deadlines, and is restarted.
package startqueue

import (
	"container/list"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// A turn ends after unusedTimeout if no pod has come of it, and otherwise after startTimeout.
	unusedTimeout = 3 * time.Second
	startTimeout  = time.Minute
)

// Priority says who goes first. Within one, turns go in the order of asking.
type Priority int

// The priorities, highest first.
const (
	// Connected is for a tenant whose client is waiting. Twice as many may start at once.
	Connected Priority = iota
	// Asked is for a start that someone has asked for, such as the first.
	Asked
	// Background is for a start by the clock, or for maintenance.
	Background
)

// Queue hands out turns. It forgets them with the process.
type Queue struct {
	limit   int
	granted func(types.NamespacedName)

	mutex   sync.Mutex
	turns   map[types.NamespacedName]turn
	lines   [Background + 1]list.List
	waiting map[types.NamespacedName]place
}

type turn struct {
	since   time.Time
	timeout time.Duration
}

type place struct {
	priority Priority
	entry    *list.Element
}

// New returns a queue that calls granted when a tenant that waits has got its turn.
func New(limit int, granted func(types.NamespacedName)) *Queue {
	return &Queue{limit: limit, granted: granted, turns: map[types.NamespacedName]turn{}, waiting: map[types.NamespacedName]place{}}
}

// Take reports whether a tenant has a turn, and otherwise keeps its place in line.
func (q *Queue) Take(tenant types.NamespacedName, priority Priority, now time.Time) (has bool) {
	q.change(tenant, now, func() {
		_, has := q.turns[tenant]
		if was, waits := q.waiting[tenant]; !has && (!waits || priority < was.priority) {
			q.dequeue(tenant)
			q.waiting[tenant] = place{priority, q.lines[priority].PushBack(tenant)}
		}
	})
	q.mutex.Lock()
	defer q.mutex.Unlock()
	_, has = q.turns[tenant]
	return has
}

// Starting says that a tenant has asked for its pods, and whether any has been made. It returns how long the tenant's turn still lasts.
// The queue has no clock, so only a call after that time passes the turn on.
func (q *Queue) Starting(tenant types.NamespacedName, hasPod bool, now time.Time) (left time.Duration) {
	q.change(tenant, now, func() {
		q.dequeue(tenant)
		if own, has := q.turns[tenant]; has {
			if hasPod {
				own.timeout = startTimeout
			}
			q.turns[tenant], left = own, own.timeout-now.Sub(own.since)
		}
	})
	return left
}

// Leave ends a tenant's turn, or gives up its place.
func (q *Queue) Leave(tenant types.NamespacedName, now time.Time) {
	q.change(tenant, now, func() {
		q.dequeue(tenant)
		delete(q.turns, tenant)
	})
}

func (q *Queue) dequeue(tenant types.NamespacedName) {
	if was, waits := q.waiting[tenant]; waits {
		q.lines[was.priority].Remove(was.entry)
		delete(q.waiting, tenant)
	}
}

// change makes a caller's edit, and hands out the turns that are free.
func (q *Queue) change(caller types.NamespacedName, now time.Time, edit func()) {
	var next []types.NamespacedName
	q.mutex.Lock()
	maps.DeleteFunc(q.turns, func(_ types.NamespacedName, t turn) bool { return now.Sub(t.since) >= t.timeout })
	edit()
	for priority := range q.lines {
		for line := &q.lines[priority]; line.Len() > 0 && (len(q.turns) < q.limit || Priority(priority) == Connected && len(q.turns) < 2*q.limit); {
			tenant := line.Front().Value.(types.NamespacedName)
			q.dequeue(tenant)
			if q.turns[tenant] = (turn{now, unusedTimeout}); tenant != caller {
				next = append(next, tenant)
			}
		}
	}
	q.mutex.Unlock()
	for _, tenant := range next {
		q.granted(tenant)
	}
}
