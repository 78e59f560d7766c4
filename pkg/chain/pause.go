package chain

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The condition that the runner keeps when Config.PauseAnnotations is set, and its reasons.
const (
	ConditionPaused = "Paused"
	ReasonPaused    = "Paused"
	ReasonNotPaused = "NotPaused"
)

// pausedBy returns the annotation that pauses the object, or "".
func (r *Runner[T, C]) pausedBy(object T) string {
	for _, annotation := range slices.Sorted(maps.Keys(r.config.PauseAnnotations)) {
		if value, ok := object.GetAnnotations()[annotation]; ok && r.config.PauseAnnotations[annotation](value) {
			return annotation
		}
	}
	return ""
}

func setPaused[T Object](pass *Pass[T], annotation string) {
	if annotation == "" {
		pass.SetCondition(ConditionPaused, metav1.ConditionFalse, ReasonNotPaused, "No annotation pauses this object.")
		return
	}
	pass.SetCondition(ConditionPaused, metav1.ConditionTrue, ReasonPaused, fmt.Sprintf(
		"Nothing is changed, deleted or observed until the annotation %s is removed. The rest of the status is as last seen.", annotation))
}
