package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestWindow(t *testing.T) {
	// 5 January 2030 is a Saturday.
	for name, c := range map[string]struct{ schedule, zone, now, want string }{
		"before it opens":         {"0 2 * * sat", "", "01-05 01:59", "01-05 02:00"},
		"as it opens":             {"0 2 * * SAT", "utc", "01-05 02:00", "01-05 02:00"},
		"in its last minute":      {"0 2 * * 6", "", "01-05 05:59", "01-05 05:59"},
		"as it closes":            {"0 2 * * sat", "", "01-05 06:00", "01-12 02:00"},
		"across midnight":         {"0 23 * * sat", "", "01-06 01:00", "01-06 01:00"},
		"in a zone's winter":      {"0 2 * * *", " america/new_york ", "01-05 00:00", "01-05 07:00"},
		"and in its summer":       {"0 2 * * *", "America/New_York", "07-05 00:00", "07-05 06:00"},
		"an interval":             {"@every 1h", "", "", `schedule "@every 1h" is not a usable cron expression (it names no time of day)`},
		"an unknown zone":         {"@daily", "Mars/Olympus", "", `timeZone "Mars/Olympus" is not known`},
		"the operator's own zone": {"@daily", "Local", "", `timeZone "Local" is not known`},
	} {
		window, err := ParseWindow(v1alpha1.MaintenanceWindow{Schedule: c.schedule, TimeZone: c.zone, Duration: metav1.Duration{Duration: 4 * time.Hour}})
		got, _, _ := strings.Cut(fmt.Sprint(err), ";")
		if now, _ := time.Parse("2006-01-02 15:04", "2030-"+c.now); err == nil {
			got = window.Next(now).Format("01-02 15:04")
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
