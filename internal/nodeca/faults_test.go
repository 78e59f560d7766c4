package nodeca

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var journeys = []struct {
	name  string
	start func(*testing.T) *fixture
	want  trust
}{
	{"to the new CA", func(t *testing.T) *fixture { return newFixture(t, oldCA) }, moved},
	{"from an embedded certificate", func(t *testing.T) *fixture {
		f := newFixture(t, oldCA)
		f.embed("system:node:worker")
		f.emptyStore()
		return f
	}, moved},
	{"away from the old CA", afterRotation, dropped},
}

func TestAMoveThatIsCutOffAtAnyStepCanBeFinished(t *testing.T) {
	for _, journey := range journeys {
		t.Run(journey.name, func(t *testing.T) {
			for cut, stopped := 1, true; stopped; cut++ {
				f, steps := journey.start(t), 0
				f.kubelet.Progress = func(step string) {
					if steps++; steps == cut {
						panic(step)
					}
				}
				func() {
					defer func() { stopped = recover() != nil }()
					f.move()
				}()
				if !stopped && cut <= 3 {
					t.Fatalf("the move has only %d steps", steps)
				}
				f.finish(journey.want, cut)
			}
		})
	}
}

func TestAnyRequestMayFail(t *testing.T) {
	for _, journey := range journeys {
		for name, interrupt := range map[string]bool{"once": false, "and end the move": true} {
			t.Run(journey.name+" "+name, func(t *testing.T) {
				var requests atomic.Int64
				for failing := 1; failing == 1 || int(requests.Load()) >= failing-1; failing++ {
					f := journey.start(t)
					ctx, cancel := context.WithCancel(t.Context())
					requests.Store(0)
					f.cluster.Edit(func(s *state) {
						s.Before = func(*state, *http.Request) int {
							if int(requests.Add(1)) != failing {
								return 0
							}
							if interrupt {
								cancel()
							}
							return http.StatusServiceUnavailable
						}
					})
					if _, err := f.kubelet.Move(ctx); (err != nil) != (ctx.Err() != nil) {
						t.Errorf("request %d: got %v", failing, err)
					}
					cancel()
					f.cluster.Edit(func(s *state) { s.Before = nil })
					f.finish(journey.want, failing)
				}
			})
		}
	}
}

// finish checks what a fault has left, then that another move completes it.
func (f *fixture) finish(want trust, fault int) {
	f.t.Helper()
	f.node.Trust(names)
	if f.cluster.Edit().Annotation != "" && f.running.Issuer != "new" {
		f.t.Errorf("fault %d: the Node is annotated while its kubelet runs with %+v", fault, f.running)
	}
	f.move()
	if diff := cmp.Diff(want, f.running) + cmp.Diff(want, f.node.Trust(names)) + cmp.Diff(newCA.Fingerprint(), f.cluster.Edit().Annotation); diff != "" {
		f.t.Errorf("fault %d: %s", fault, diff)
	}
}
