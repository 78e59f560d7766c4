package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // The image has no zone files.

	"github.com/robfig/cron/v3"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Window is a maintenance window that has been checked.
type Window struct {
	opens  cron.Schedule
	length time.Duration
	zone   *time.Location
}

// ParseWindow checks a window. Its error begins with the faulty field.
func ParseWindow(given v1alpha1.MaintenanceWindow) (Window, error) {
	opens, err := parseTimesOfDay("schedule", given.Schedule, "0 2 * * sat")
	if err != nil {
		return Window{}, err
	}
	zone, err := parseZone(given.TimeZone)
	return Window{opens: opens, length: given.Duration.Duration, zone: zone}, err
}

func parseTimesOfDay(field, text, example string) (cron.Schedule, error) {
	times, err := Parse(text)
	if _, drifts := times.(cron.ConstantDelaySchedule); drifts {
		err = errors.New("it names no time of day")
	}
	if err != nil {
		return nil, fmt.Errorf("%s %q is not a usable cron expression (%w); write five fields such as %q", field, text, err, example)
	}
	return times, nil
}

func parseZone(given string) (*time.Location, error) {
	name := strings.TrimSpace(given)
	for _, spelling := range []string{name, strings.ToUpper(name), word.ReplaceAllStringFunc(strings.ToLower(name), capital)} {
		if zone, err := time.LoadLocation(spelling); err == nil && zone != time.Local {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("timeZone %q is not known; write an IANA name such as Europe/Lisbon", given)
}

var word = regexp.MustCompile(`[a-z]+`)

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Next returns now if the window is open, and otherwise when it opens.
func (w Window) Next(now time.Time) time.Time {
	if opening := w.opens.Next(now.Add(-w.length).In(w.zone)); opening.After(now) {
		return opening.UTC()
	}
	return now
}
