package controlloop

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// Cause is a condition's reason and message. The zero value is no cause.
type Cause struct {
	Reason, Message string
}

// None reports whether there is no cause.
func (c Cause) None() bool { return c.Reason == "" }

// CauseOf turns an error, or nil, into a cause.
func CauseOf(err *chain.Error) Cause {
	if err == nil {
		return Cause{}
	}
	return Cause{Reason: err.Reason, Message: Sentence(err.Error())}
}

// Sentence turns an error's text into a condition's message.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	// A field's path keeps its spelling.
	if size > 0 && !strings.HasPrefix(text, "spec.") {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return strings.TrimRight(text, ". ") + "."
}

// SetProgress sets Reconciling and Stalled as kstatus reads them: never both True.
func SetProgress[T chain.Object](pass *chain.Pass[T], work, stall Cause) {
	switch {
	case !stall.None():
		pass.SetCondition(v1alpha1.ConditionReconciling, metav1.ConditionFalse, stall.Reason, "Stalled says what is needed.")
	case !work.None():
		pass.SetCondition(v1alpha1.ConditionReconciling, metav1.ConditionTrue, work.Reason, work.Message)
	default:
		pass.SetCondition(v1alpha1.ConditionReconciling, metav1.ConditionFalse, v1alpha1.ReasonReconciled, "No change is under way.")
	}
	if stall.None() {
		pass.SetCondition(v1alpha1.ConditionStalled, metav1.ConditionFalse, v1alpha1.ReasonNotStalled, "Berth has not stopped to wait for the user.")
	} else {
		pass.SetCondition(v1alpha1.ConditionStalled, metav1.ConditionTrue, stall.Reason, stall.Message)
	}
}

// SetReady sets Ready, Reconciling and Stalled from the errors of a pass. Without any, Ready is True with the message.
func SetReady[T chain.Object](pass *chain.Pass[T], message string) {
	outcome := pass.Outcome()
	stall := CauseOf(outcome.First(chain.ClassInvalid))
	work := cmp.Or(CauseOf(outcome.First(chain.ClassTransient)), CauseOf(outcome.First(chain.ClassWaiting)))
	if cause := cmp.Or(stall, work); cause.None() {
		pass.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable, message)
	} else {
		pass.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
	}
	SetProgress(pass, work, stall)
}
