package service

import (
	"testing"

	"berth.dev/berth/service/internal/testenv"
)

func TestGCPercent(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, 5 << 20: 100, 20 << 20: 50, 50 << 20: 20, 4 << 30: 20} {
		testenv.Equal(t, "GOGC", want, gcPercent(live))
	}
}
