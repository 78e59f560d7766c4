package chain

import (
	"context"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/internal/tenantstate"
)

// maxMessageBytes keeps a condition readable, and far below the API server's limit.
const maxMessageBytes = 2048

// Pass is the part of a controller context that the runner reads. A
// controller's own context embeds a pointer to it.
type Pass[T Object] struct {
	// Object is this pass's own copy. Resources change only its status.
	Object T
	// Now is when the pass began, in whole seconds as the API stores times.
	Now time.Time

	client    client.Client
	stored    T
	summarize func()
	written   func(before, after T)
	outcome   Outcome
}

// Outcome is what the resources of a pass have asked for so far.
type Outcome struct {
	// Errors are those returned or reported, in order.
	Errors []*Error
	// Cancelled is true when no further resource may run.
	Cancelled bool
	// StatusWritten is true from the moment WriteStatus is about to write.
	// Summarize sees by it that later resources have not had their say.
	StatusWritten bool
	// FinalizerKept is true after KeepFinalizer.
	FinalizerKept bool
	// RequeueAfter is the shortest delay asked for, or zero.
	RequeueAfter time.Duration
}

// First returns the first error of a class, or nil.
func (o Outcome) First(class Class) *Error {
	if i := slices.IndexFunc(o.Errors, func(e *Error) bool { return e.Class == class }); i >= 0 {
		return o.Errors[i]
	}
	return nil
}

// NewPass begins a pass over object, whose status c will write. The runner
// calls it, and so do tests of a single resource.
func NewPass[T Object](c client.Client, object T, now time.Time) *Pass[T] {
	return &Pass[T]{
		Object:    object,
		Now:       now.Truncate(time.Second),
		client:    c,
		stored:    clone(object),
		summarize: func() {},
		written:   func(T, T) {},
	}
}

// Outcome returns what has been asked for so far.
func (p *Pass[T]) Outcome() Outcome { return p.outcome }

// CancelReconciliation ends the pass after the current resource.
func (p *Pass[T]) CancelReconciliation() { p.outcome.Cancelled = true }

// KeepFinalizer keeps the object for now. Later resources still run.
func (p *Pass[T]) KeepFinalizer() { p.outcome.FinalizerKept = true }

// RequeueAfter asks for another pass within d. The shortest request wins.
func (p *Pass[T]) RequeueAfter(d time.Duration) {
	d = max(d, time.Nanosecond)
	if p.outcome.RequeueAfter == 0 || d < p.outcome.RequeueAfter {
		p.outcome.RequeueAfter = d
	}
}

// Report makes the pass count as failed with err, but lets later resources run. It ignores nil.
func (p *Pass[T]) Report(err error) {
	if err != nil {
		p.outcome.Errors = append(p.outcome.Errors, Classify(err))
	}
}

// Condition returns the object's condition of a type. One that is not set is Unknown.
func (p *Pass[T]) Condition(conditionType string) metav1.Condition {
	return tenantstate.Condition(p.Object, conditionType)
}

// SetCondition sets a condition for the object's current generation. A very long message loses its middle.
func (p *Pass[T]) SetCondition(conditionType string, status metav1.ConditionStatus, reason, message string) {
	conditions := p.Object.GetConditions()
	meta.SetStatusCondition(&conditions, metav1.Condition{
		Type:               conditionType,
		Status:             status,
		Reason:             reason,
		Message:            excerpt.Of(message, maxMessageBytes),
		ObservedGeneration: p.Object.GetGeneration(),
		LastTransitionTime: metav1.NewTime(p.Now),
	})
	p.Object.SetConditions(conditions)
}

// WriteStatus stores the status now and cancels the pass; a fresh pass follows
// at once. If the status has not changed it does nothing, and the pass goes on.
func (p *Pass[T]) WriteStatus(ctx context.Context) error {
	if !p.changed() {
		return nil
	}
	p.outcome.Cancelled, p.outcome.StatusWritten = true, true
	p.summarize()
	return p.patchStatus(ctx)
}

func (p *Pass[T]) changed() bool { return !equality.Semantic.DeepEqual(p.stored, p.Object) }

// patchStatus is the one place where status is written.
func (p *Pass[T]) patchStatus(ctx context.Context) error {
	if !p.changed() {
		return nil
	}
	before := p.stored
	patch := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
	if err := p.client.Status().Patch(ctx, p.Object, patch); err != nil {
		return microerror.Mask(err)
	}
	p.stored = clone(p.Object)
	p.written(before, p.Object)
	return nil
}

func clone[T Object](object T) T { return object.DeepCopyObject().(T) }
