package lifecycle

import (
	"cmp"
	"testing"
)

func TestCompareOrdersByNumber(t *testing.T) {
	ascending := []string{"", "v1.34.3", "v1.34.10", "v1.35.0", "v1.100.0"}
	for i, a := range ascending {
		for j, b := range ascending {
			if got, want := Compare(a, b), cmp.Compare(i, j); got != want {
				t.Errorf("Compare(%q, %q) = %d, want %d", a, b, got, want)
			}
		}
	}
}

func TestMinor(t *testing.T) {
	for text, want := range map[string]int{"v1.34.3": 34, "1.100.0": 100, "": 0, "latest": 0} {
		if got := Minor(text); got != want {
			t.Errorf("Minor(%q) = %d, want %d", text, got, want)
		}
	}
}
