package schedule

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func FuzzParse(f *testing.F) {
	f.Add("0 2 * * SAT", "europe/lisbon", uint32(1790000000))
	f.Add("*/15 0-3 29 2 5-7", "America/Sao_Paulo", uint32(1540000000))
	f.Add("@every 90m", "", uint32(0))
	f.Add(" @daily ", "Australia/Lord_Howe", uint32(1775000000))
	f.Fuzz(func(t *testing.T, text, zone string, seconds uint32) {
		// Until 2038, a leap day comes every four years.
		now := time.Unix(int64(seconds/2), 0).UTC()
		schedule, err := Parse(text)
		if err != nil {
			return
		}
		normal, err := Parse(Normal(text))
		if next := schedule.Next(now); err != nil || !next.After(now) || !normal.Next(now).Equal(next) {
			t.Fatalf("after %v comes %v; in normal form: %v", now, next, err)
		}
		window, err := ParseWindow(v1alpha1.MaintenanceWindow{Schedule: text, TimeZone: zone, Duration: metav1.Duration{Duration: time.Hour}})
		if err != nil {
			return
		}
		opens := window.Next(now)
		if inside := opens.Add(time.Second); opens.Before(now) || opens.After(now) && !window.Next(inside).Equal(inside) {
			t.Fatalf("at %v the window is said to open at %v, and is not open then", now, opens)
		}
		// A window that is said to be open has opened within its length.
		if last := window.opens.Next(opens.Add(-time.Hour).In(window.zone)); last.IsZero() {
			t.Fatalf("at %v the window is said to be open, and never opens", opens)
		}
	})
}
