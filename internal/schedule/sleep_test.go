package schedule

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestSleepTimes(t *testing.T) {
	workdays, err := ParseSleep(v1alpha1.SleepSchedule{Sleep: "0 20 * * 1-5", Wake: " 0  7 * * MON-FRI", TimeZone: "europe/berlin"})
	if err != nil {
		t.Fatal(err)
	}
	// Berlin's clocks go forward on Sunday, 29 March 2026.
	at := func(day, hour, second int) time.Time { return time.Date(2026, 3, day, hour, 0, second, 0, time.UTC) }
	for now, want := range map[time.Time]SleepTimes{
		at(27, 19, -1): {Slept: at(26, 19, 0), Woke: at(27, 6, 0), Next: at(27, 19, 0)},
		at(27, 19, 0):  {Slept: at(27, 19, 0), Woke: at(27, 6, 0), Next: at(30, 5, 0)},
		at(29, 12, 0):  {Slept: at(27, 19, 0), Woke: at(27, 6, 0), Next: at(30, 5, 0)},
		at(30, 5, 30):  {Slept: at(27, 19, 0), Woke: at(30, 5, 0), Next: at(30, 18, 0)},
	} {
		if diff := cmp.Diff(want, workdays.At(now)); diff != "" {
			t.Errorf("at %s (-want +got):\n%s", now, diff)
		}
	}
}
