package sleep

import (
	"slices"
	"time"

	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// offHoursAfter is how long a tenant that was used after its time to sleep must be idle to sleep again, unless sleep.after is shorter.
const offHoursAfter = 10 * time.Minute

// clock is all that decides by time.
type clock struct {
	schedule.SleepTimes
	// after is 0 without sleep.after.
	after    time.Duration
	lastUsed time.Time
	// seesClients is true if all of them come through the gateway.
	seesClients bool
}

func newest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// wakes reports whether a tenant that has slept since a time is wanted again, or no longer has a reason to sleep.
func (c clock) wakes(since time.Time) bool {
	return newest(c.lastUsed, c.Woke).After(since) || !c.Off() && (c.after == 0 || !c.seesClients)
}

// due returns when a tenant is to sleep if nobody uses it until then, and for which reason. That is empty if the clock gives none.
func (c clock) due(awakeSince, readySince time.Time) (when time.Time, reason string) {
	wanted := newest(c.lastUsed, c.Woke, awakeSince)
	// A start does not count against the time that a client is given.
	idleSince := newest(wanted, readySince)
	switch {
	case c.Off() && wanted.Before(c.Slept):
		return c.Slept, v1alpha1.ReasonScheduled
	case !c.seesClients:
		return time.Time{}, ""
	case c.Off() && c.after > 0:
		return idleSince.Add(min(c.after, offHoursAfter)), v1alpha1.ReasonScheduled
	case c.Off():
		return idleSince.Add(offHoursAfter), v1alpha1.ReasonScheduled
	case c.after > 0:
		return idleSince.Add(c.after), v1alpha1.ReasonIdle
	default:
		return time.Time{}, ""
	}
}
