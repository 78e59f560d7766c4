package tenantapi

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	// roundGap keeps a fight with another controller over an object from becoming a flood. New content does not wait for it.
	roundGap = 500 * time.Millisecond
	// quietRounds are tried before a failure is told: a new CRD or namespace takes a moment to be served.
	quietRounds  = 4
	slowestRetry = 30 * time.Second
	// firstLook is how soon the pods of a workload that does not run are looked at again. Their errors do not show in its own status.
	firstLook = 3 * time.Second
)

// applier keeps one set applied. At rest it has no goroutine, and holds the objects as text: a fleet has thousands of appliers.
type applier struct {
	session *session
	// edited has a value while there is content that no round has begun with.
	edited chan struct{}

	// These are guarded by the session's mutex.
	set          Set
	content      []unique.Handle[packed]
	edition      int // It counts the changes of set and content.
	outcome      *Outcome
	due, running bool
	// checked are the keys of a built-in set's objects that have not changed since they were read.
	checked sets.Set[string]

	// These belong to run.
	settled   map[string]settled
	inventory *inventory
	failures  int
	failed    int
	retry     *time.Timer
	// shortfall has been the outcome of looks rounds in a row.
	shortfall Shortfall
	looks     int
}

// Converge implements [Tenants].
func (s *Sessions) Converge(tenant types.NamespacedName, set Set) (Outcome, bool) {
	current := s.session(tenant)
	if current == nil || current.dynamic == nil {
		return Outcome{}, false
	}
	content := make([]unique.Handle[packed], len(set.Objects))
	for i, object := range set.Objects {
		object, err := object.Pack()
		if err != nil {
			return Outcome{Refused: true, Failure: "an object is not JSON: " + err.Error()}, true
		}
		content[i] = object.packed
	}
	set.Objects = nil

	current.mutex.Lock()
	defer current.mutex.Unlock()
	a := current.appliers[set.Name]
	if a == nil {
		a = &applier{session: current, edited: make(chan struct{}, 1), settled: map[string]settled{}, checked: sets.New[string]()}
		current.appliers[set.Name] = a
	}
	if !reflect.DeepEqual(a.set, set) || !slices.Equal(a.content, content) {
		a.set, a.content, a.edition, a.outcome = set, content, a.edition+1, nil
		if len(a.edited) == 0 {
			a.edited <- struct{}{}
		}
		a.wake()
	}
	if a.outcome == nil {
		return Outcome{}, false
	}
	return *a.outcome, true
}

// wake asks for a round. The caller holds the session's mutex.
func (a *applier) wake() {
	if a.due = true; !a.running {
		a.running = true
		go a.run(a.session.lifetime)
	}
}

func (a *applier) run(ctx context.Context) {
	for {
		a.session.mutex.Lock()
		set, content, edition, due := a.set, a.content, a.edition, a.due && ctx.Err() == nil
		if a.due, a.running = false, due; len(a.edited) > 0 {
			<-a.edited
		}
		a.session.mutex.Unlock()
		if !due {
			return
		}

		for _, handle := range content {
			set.Objects = append(set.Objects, packedObject(handle))
		}
		outcome := a.round(ctx, set)
		if outcome.Failure == "" || outcome.Refused {
			outcome.Shortfall = a.worstShortfall(ctx, set)
		}
		outcome.Rendered = slices.ContainsFunc(set.Objects, func(o Object) bool { return o.Pin.Adopted != "" && a.settled[o.Identity()].hasInputs })
		a.plan(edition, outcome)
		if ctx.Err() == nil && (a.failures == 0 || a.failures > quietRounds) {
			a.publish(edition, outcome)
		}
		select {
		case <-time.After(roundGap):
		case <-a.edited:
		case <-ctx.Done():
		}
	}
}

// plan counts the failures of one content, and sets the time of the next try.
func (a *applier) plan(edition int, outcome Outcome) {
	if a.retry != nil {
		a.retry.Stop()
	}
	if outcome.Failure == "" || edition != a.failed {
		a.failures, a.failed = 0, edition
	}
	if a.looks++; outcome.Shortfall != a.shortfall {
		a.shortfall, a.looks = outcome.Shortfall, 1
	}
	var delay time.Duration
	switch {
	case outcome.Failure != "":
		a.failures++
		delay = time.Duration(max(a.failures-quietRounds, 0)) * 2 * time.Second
	case outcome.Shortfall.Severity != Running && a.session.hasNodes():
		delay = time.Duration(a.looks) * firstLook
	default:
		return
	}
	a.retry = time.AfterFunc(min(delay, slowestRetry), func() {
		a.session.mutex.Lock()
		defer a.session.mutex.Unlock()
		a.wake()
	})
}

func (a *applier) publish(edition int, outcome Outcome) {
	a.session.mutex.Lock()
	changed := a.edition == edition && (a.outcome == nil || *a.outcome != outcome)
	if changed {
		a.outcome = &outcome
	}
	a.session.mutex.Unlock()
	if changed {
		a.session.changed()
	}
}

// round records the objects, applies them, and prunes only if all of that worked.
// With nothing changed it makes no request.
func (a *applier) round(ctx context.Context, set Set) Outcome {
	if outcome := a.record(ctx, set); outcome.Failure != "" {
		return outcome
	}
	outcome := a.apply(ctx, set)
	if outcome.Failure == "" && !set.Incomplete {
		outcome = a.prune(ctx, set)
	}
	if outcome.Failure != "" && !outcome.Refused {
		return outcome
	}
	// This stores who made each object, which is worth keeping even if another one was refused.
	if recorded := a.record(ctx, set); outcome.Failure == "" && recorded.Failure != "" {
		return recorded
	}
	return outcome
}

// apply goes on past an object that is refused, but not past one that gets no answer.
func (a *applier) apply(ctx context.Context, set Set) (first Outcome) {
	if err := a.admitPrivilegedPods(ctx, set); err != nil {
		if first = systemNamespace.object().failure(err); !first.Refused {
			return first
		}
	}
	for _, object := range inOrder(set.Objects) {
		if err := a.ensure(ctx, set, object); err != nil {
			outcome := object.failure(err)
			if !outcome.Refused {
				return outcome
			}
			// A fault that needs the user goes before a wait.
			if first.Failure == "" || first.Guarded != "" && outcome.Guarded == "" {
				first = outcome
			}
		}
	}
	return first
}

// inOrder puts first what other objects need. Webhooks follow Kubernetes' own kinds, since they would refuse their
// own backends, and go before custom resources, which they may have to check or complete.
func inOrder(objects []Object) []Object {
	ranks := map[string]int{
		"Namespace": -2, "CustomResourceDefinition": -1, "APIService": 1, "MutatingWebhookConfiguration": 1, "ValidatingWebhookConfiguration": 1,
	}
	rank := func(o Object) int {
		if ranks[o.GetKind()] == 0 && !scheme.Scheme.IsGroupRegistered(o.GroupVersionKind().Group) {
			return 2
		}
		return ranks[o.GetKind()]
	}
	return slices.SortedStableFunc(slices.Values(objects), func(a, b Object) int { return cmp.Compare(rank(a), rank(b)) })
}
