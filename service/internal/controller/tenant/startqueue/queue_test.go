package startqueue

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/testenv"
)

func named(name string) types.NamespacedName { return types.NamespacedName{Name: name} }

func TestOrder(t *testing.T) {
	var granted []string
	q, now := New(1, func(tenant types.NamespacedName) { granted = append(granted, tenant.Name) }), time.Now()
	take := func(name string, priority Priority) bool { return q.Take(named(name), priority, now) }
	testenv.Equal(t, "who starts at once", []bool{true, false, false, false, false, true, false, false, true}, []bool{
		take("first", Background), take("clock", Background), take("raised", Background), take("gone", Asked), take("new", Asked),
		take("client", Connected), take("raised", Connected), take("clock", Background), take("first", Background),
	})
	for _, name := range []string{"gone", "first", "client", "raised", "new"} {
		q.Leave(named(name), now)
	}
	testenv.Equal(t, "the others", []string{"raised", "new", "clock"}, granted)
}

func TestTurnsRunOut(t *testing.T) {
	q, now := New(1, nil), time.Now()
	q.Take(named("never starts"), Asked, now)
	now = now.Add(unusedTimeout)
	testenv.Equal(t, "after a turn that made no pod", true, q.Take(named("slow"), Asked, now))
	testenv.Equal(t, "the time left without and with a pod", []time.Duration{unusedTimeout, startTimeout},
		[]time.Duration{q.Starting(named("slow"), false, now), q.Starting(named("slow"), true, now)})
	testenv.Equal(t, "beside and after a slow start", []bool{false, true},
		[]bool{q.Take(named("next"), Asked, now.Add(startTimeout-1)), q.Take(named("next"), Asked, now.Add(startTimeout))})
}
