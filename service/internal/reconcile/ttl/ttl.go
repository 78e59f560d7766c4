// Package ttl says when an object's time is up, for each kind that is then deleted.
package ttl

import (
	"context"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// longestWarning bounds the tenth of its life for which an object is Expiring.
const longestWarning = 24 * time.Hour

// Events maps the reasons of the condition Expiring that are worth an event to the event's type.
var Events = map[string]string{
	v1alpha1.ReasonExpiresSoon:       corev1.EventTypeWarning,
	v1alpha1.ReasonDeletionProtected: corev1.EventTypeWarning,
	v1alpha1.ReasonExpired:           corev1.EventTypeNormal,
}

// Judge sets the condition Expiring, and returns the end of the object's life, which is nil without a ttl. protected, if not empty,
// says what keeps it from being deleted. due is true only once the status has said that the time is up, so that the event is not lost.
func Judge[T chain.Object](pass *chain.Pass[T], ttl *metav1.Duration, protected string) (end *metav1.Time, due bool) {
	if ttl == nil {
		conditions := pass.Object.GetConditions()
		meta.RemoveStatusCondition(&conditions, v1alpha1.ConditionExpiring)
		pass.Object.SetConditions(conditions)
		return nil, false
	}
	at := pass.Object.GetCreationTimestamp().Add(ttl.Duration).Truncate(time.Second)
	warning, shown := at.Add(-min(ttl.Duration/10, longestWarning)).Truncate(time.Second), at.UTC().Format(time.RFC3339)
	set := func(status metav1.ConditionStatus, reason, message string) {
		pass.SetCondition(v1alpha1.ConditionExpiring, status, reason, message)
	}
	switch {
	case pass.Now.Before(warning):
		pass.RequeueAfter(warning.Sub(pass.Now))
		set(metav1.ConditionFalse, v1alpha1.ReasonTimeLeft, "Its ttl ends at "+shown+".")
	case protected != "":
		set(metav1.ConditionFalse, v1alpha1.ReasonDeletionProtected, protected+" keeps it beyond the end of its ttl, at "+shown+". Without that, it is deleted.")
	case pass.Now.Before(at):
		pass.RequeueAfter(at.Sub(pass.Now))
		set(metav1.ConditionTrue, v1alpha1.ReasonExpiresSoon, "It will be deleted at "+shown+". To keep it for longer, see berth extend, or raise spec.ttl.")
	default:
		due = pass.Condition(v1alpha1.ConditionExpiring).Reason == v1alpha1.ReasonExpired
		pass.RequeueAfter(0)
		set(metav1.ConditionTrue, v1alpha1.ReasonExpired, "Its ttl ended at "+shown+", so it is deleted.")
	}
	return new(metav1.NewTime(at)), due
}

// Delete ends the pass. It fails with a conflict if the object has changed, as it would by an extension.
func Delete[T chain.Object](ctx context.Context, writer client.Writer, pass *chain.Pass[T]) error {
	pass.CancelReconciliation()
	unchanged := client.Preconditions{UID: new(pass.Object.GetUID()), ResourceVersion: new(pass.Object.GetResourceVersion())}
	if err := writer.Delete(ctx, pass.Object, unchanged); client.IgnoreNotFound(err) != nil {
		return microerror.Mask(fmt.Errorf("its ttl has ended, and it cannot be deleted: %w", err))
	}
	return nil
}
