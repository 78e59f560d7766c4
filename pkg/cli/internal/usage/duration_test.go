package usage

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestDurations(t *testing.T) {
	const refused = time.Duration(-1)
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "0": 0, "3d": 72 * time.Hour, " 1D 12H ": 36 * time.Hour, "1.5d": 36 * time.Hour, "2 h": 2 * time.Hour,
		"": refused, "7": refused, "d": refused, "1 2h": refused, "1d2": refused, "1d-2h": refused, "2h1d": refused, "999999d": refused, "1 week": refused,
	} {
		var got durationValue
		if got.Set(text) != nil {
			got = durationValue(refused)
		}
		if diff := cmp.Diff(want, time.Duration(got)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}
