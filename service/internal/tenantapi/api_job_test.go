//go:build apiserver

package tenantapi

import (
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (r *rig) job(image, more string) Object {
	return fromYAML(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: default, name: %s},
  spec: {%s template: {spec: {restartPolicy: Never, containers: [{name: a, image: %q}]}}}}`, r.name, more, image)
}

// expire does what the controller of finished Jobs would.
func (r *rig) expire(job Object) {
	succeed(r.t, admin.Delete(r.t.Context(), job.DeepCopy(), client.PropagationPolicy("Background")))
}

func TestAPIJobThatRemovesItselfRunsOnceForEachText(t *testing.T) {
	r := newRig(t)
	const ttl = "ttlSecondsAfterFinished: 0,"
	for _, job := range []Object{r.job("one", ttl), r.job("two", ttl)} {
		r.converge(r.set(job))
		expect(t, []bool{true}, r.exist(job))
		r.expire(job)
		r.settle()
		r.restart()
		expect(t, Outcome{}, r.converge(r.set(job)))
		expect(t, []bool{false}, r.exist(job))
	}
}

func TestAPIJobThatIsChangedIsReplaced(t *testing.T) {
	r := newRig(t)
	r.converge(r.set(r.job("one", "")))
	first := r.live(r.job("", "")).GetUID()

	expect(t, true, firstOutcome(t, r.sessions, r.set(r.job("", ""))).Refused)
	expect(t, first, r.live(r.job("", "")).GetUID())

	r.converge(r.set(r.job("two", "")))
	second := r.live(r.job("", "")).GetUID()
	expect(t, true, second != "" && second != first)

	// One without a TTL was deleted by someone, and comes back.
	r.settle()
	r.expire(r.job("", ""))
	eventually(t, func() error { return differs([]bool{true}, r.exist(r.job("", ""))) })
}

func TestAPIJobOfTheTenantsIsNotReplaced(t *testing.T) {
	r := newRig(t)
	theirs := r.job("one", "")
	succeed(t, admin.Create(t.Context(), theirs.Unstructured))
	outcome := firstOutcome(t, r.sessions, r.set(r.job("two", "")))
	expect(t, true, outcome.Refused && strings.HasSuffix(outcome.Failure, "field is immutable"))
	expect(t, theirs.GetUID(), r.live(theirs).GetUID())
}
