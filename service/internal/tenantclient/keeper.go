package tenantclient

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/naming"
)

const (
	// roundGap keeps a fight with another controller over an object from becoming a flood.
	roundGap = 500 * time.Millisecond
	// quietRounds are tried before a failure is told: a new CRD or namespace takes a moment to be served.
	quietRounds  = 4
	slowestRetry = 30 * time.Second
)

// keeper keeps one set applied.
type keeper struct {
	session *session
	poke    chan struct{}

	// These are guarded by the session's mutex.
	set     Set
	digest  string
	outcome *Outcome

	// These belong to run.
	settled   map[string]settled
	inventory *inventory
}

// Converge implements [Tenants].
func (s *Sessions) Converge(tenant types.NamespacedName, set Set) (Outcome, bool) {
	current := s.session(tenant)
	if current == nil || current.dynamic == nil {
		return Outcome{}, false
	}
	content := []any{set.Incomplete}
	for _, object := range set.Objects {
		content = append(content, object.Origin, object.Object)
	}
	digest := naming.Digest(26, content...)

	current.mutex.Lock()
	defer current.mutex.Unlock()
	k := current.keepers[set.Name]
	if k == nil {
		k = &keeper{session: current, poke: make(chan struct{}, 1), settled: map[string]settled{}}
		current.keepers[set.Name] = k
		go k.run(current.lifetime)
	}
	if k.digest != digest {
		k.set, k.digest, k.outcome = set, digest, nil
		k.wake()
	}
	if k.outcome == nil {
		return Outcome{}, false
	}
	return *k.outcome, true
}

func (k *keeper) wake() {
	select {
	case k.poke <- struct{}{}:
	default:
	}
}

func (k *keeper) run(ctx context.Context) {
	var retry <-chan time.Time
	var last string
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-k.poke:
		case <-retry:
		}
		k.session.mutex.Lock()
		set, digest := k.set, k.digest
		k.session.mutex.Unlock()

		outcome := k.round(ctx, set)
		if outcome.Failure == "" || digest != last {
			failures, retry, last = 0, nil, digest
		}
		if outcome.Failure != "" {
			failures++
			retry = time.After(min(time.Duration(max(failures-quietRounds, 0))*2*time.Second, slowestRetry))
		}
		if ctx.Err() == nil && (failures == 0 || failures > quietRounds) {
			k.publish(digest, outcome)
		}
		sleep(ctx, roundGap)
	}
}

func (k *keeper) publish(digest string, outcome Outcome) {
	k.session.mutex.Lock()
	changed := k.digest == digest && (k.outcome == nil || *k.outcome != outcome)
	if changed {
		k.outcome = &outcome
	}
	k.session.mutex.Unlock()
	if changed {
		k.session.changed()
	}
}

// round records the objects, applies them, and prunes only if all of that worked.
// With nothing changed it makes no request.
func (k *keeper) round(ctx context.Context, set Set) Outcome {
	if outcome := k.record(ctx, set, true); outcome.Failure != "" {
		return outcome
	}
	var first Outcome
	for _, object := range inOrder(set.Objects) {
		if err := k.ensure(ctx, set.Name, object); err != nil {
			outcome := object.failure(err)
			if !outcome.Refused {
				return outcome
			}
			first = cmp.Or(first, outcome)
		}
	}
	if first.Failure != "" || set.Incomplete {
		return first
	}
	if outcome := k.prune(ctx, set); outcome.Failure != "" {
		return outcome
	}
	return k.record(ctx, set, false)
}

// inOrder puts first what other objects need, and last the webhooks, which would refuse their own backends.
func inOrder(objects []Object) []Object {
	rank := map[string]int{"Namespace": -2, "CustomResourceDefinition": -1, "MutatingWebhookConfiguration": 1, "ValidatingWebhookConfiguration": 1}
	return slices.SortedStableFunc(slices.Values(objects), func(a, b Object) int { return cmp.Compare(rank[a.GetKind()], rank[b.GetKind()]) })
}
