package apply

import (
	"testing"

	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func TestInputsAgreeUnlessASharedValueDiffers(t *testing.T) {
	values := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "ca.crt", "d"}), rapid.IntRange(0, 2).AsAny(), 1, 4)
	rapid.Check(t, func(t *rapid.T) {
		was, now, want := values.Draw(t, "was"), values.Draw(t, "now"), true
		for name, value := range was {
			if other, shared := now[name]; shared && other != value {
				want = false
			}
		}
		if got := InputsOf(was).Agree(InputsOf(now)); got != want || InputsOf(was).Agree("") || Inputs("").Agree(InputsOf(now)) {
			t.Fatalf("they agree: %t; unknown inputs must agree with none", got)
		}
	})
}
