package schedule

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/robfig/cron/v3"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// lookBack is the minutes in four years, within which any schedule has had its time.
const lookBack = (4*365 + 1) * 24 * 60

// Sleep is a schedule of sleep that has been checked.
type Sleep struct {
	sleep, wake cron.Schedule
	zone        *time.Location
}

// SleepTimes are a schedule's as of one moment. All are zero without a schedule.
type SleepTimes struct {
	// Slept and Woke are the latest times to sleep and to wake, and Next is the first of either that is still to come.
	Slept, Woke, Next time.Time
}

// Off reports whether the moment lies between a time to sleep and the next to wake.
func (t SleepTimes) Off() bool { return t.Slept.After(t.Woke) }

// ParseSleep checks a schedule. Its error names the faulty field.
func ParseSleep(given v1alpha1.SleepSchedule) (Sleep, error) {
	sleep, sleepErr := parseTimesOfDay("sleep", given.Sleep, "0 20 * * mon-fri")
	wake, wakeErr := parseTimesOfDay("wake", given.Wake, "0 7 * * mon-fri")
	zone, zoneErr := parseZone(given.TimeZone)
	err := cmp.Or(sleepErr, wakeErr, zoneErr)
	if err == nil && Normal(given.Sleep) == Normal(given.Wake) {
		err = errors.New("sleep and wake name the same times; let them differ")
	}
	return Sleep{sleep: sleep, wake: wake, zone: zone}, err
}

// At returns the times as of now.
func (s Sleep) At(now time.Time) SleepTimes {
	now = now.In(s.zone)
	next := slices.MinFunc([]time.Time{s.sleep.Next(now), s.wake.Next(now)}, time.Time.Compare)
	return SleepTimes{Slept: latest(s.sleep, now), Woke: latest(s.wake, now), Next: next.UTC()}
}

// latest searches, since a schedule can tell only its next time.
func latest(schedule cron.Schedule, now time.Time) time.Time {
	after := func(minutesAgo int) time.Time {
		return schedule.Next(now.Add(-time.Duration(minutesAgo) * time.Minute))
	}
	return after(sort.Search(lookBack, func(minutesAgo int) bool { return !after(minutesAgo).After(now) })).UTC()
}
