// Package schedule reads the times of backups, of maintenance windows and of sleep.
package schedule

import (
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Parse reads a cron expression. It is in the zone of the time that its Next is given.
func Parse(text string) (cron.Schedule, error) {
	text = Normal(text)
	if strings.Contains(text, "tz=") {
		return nil, errors.New("it names a time zone; times are in UTC, unless a field timeZone says otherwise")
	}
	schedule, err := cron.ParseStandard(sundayAsZero(text))
	if err != nil {
		return nil, err
	}
	switch s := schedule.(type) {
	case cron.ConstantDelaySchedule:
		if s.Delay < time.Minute {
			return nil, errors.New("it is more often than once a minute")
		}
	case *cron.SpecSchedule:
		// Next takes long to give up on an empty list of minutes or hours.
		if s.Minute == 0 || s.Hour == 0 || s.Next(time.Unix(0, 0).UTC()).IsZero() {
			return nil, errors.New("no such time ever comes")
		}
	}
	return schedule, nil
}

// sundayAsZero takes the 7 that crontab allows, and the parser does not.
func sundayAsZero(text string) string {
	fields := strings.Fields(text)
	if len(fields) != 5 {
		return text
	}
	days := strings.Split(fields[4], ",")
	for i, day := range days {
		if from, toSunday := strings.CutSuffix(day, "-7"); day == "7" || day == "7-7" {
			days[i] = "0"
		} else if toSunday {
			days[i] = from + "-6,0"
		}
	}
	return strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
}

// Normal returns an expression in its one spelling.
func Normal(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }
