package validation

import (
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/bucket/address"
)

// Schedule parses a backup schedule. It is in the zone of the time that its Next is given.
func Schedule(text string) (cron.Schedule, error) {
	text = normalSchedule(text)
	if strings.Contains(text, "tz=") {
		return nil, errors.New("it is always in UTC")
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

func normalSchedule(text string) string { return strings.Join(strings.Fields(lower(text)), " ") }

// acceptBackup leaves the destination as it was written, since every reader of one takes any spelling.
func acceptBackup(backup *v1alpha1.Backup, found *problems) {
	given := backup.Schedule
	if backup.Schedule = normalSchedule(given); backup.Schedule != "" {
		if _, err := Schedule(given); err != nil {
			found.add("spec.backup.schedule", `%q is not a schedule (%v); write five fields such as "0 3 * * *", or @daily`, given, err)
		} else if backup.Destination == nil {
			found.add("spec.backup.destination", "a schedule needs a destination; add one")
		}
	}
	if backup.Destination != nil {
		if _, err := address.Parse(backup.Destination.S3); err != nil {
			field, problem, _ := strings.Cut(err.Error(), " ")
			found.add("spec.backup.destination."+field, "%s", problem)
		}
	}
}
