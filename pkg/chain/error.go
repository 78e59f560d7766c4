package chain

import (
	"errors"
	"fmt"
)

// Class says what should follow an error.
type Class string

// The classes of error. The package comment says what the runner does with each.
const (
	ClassWaiting   Class = "waiting"
	ClassInvalid   Class = "invalid"
	ClassTransient Class = "transient"
)

// ReasonReconcileError is the reason of an error that was given none.
const ReasonReconcileError = "ReconcileError"

// Error is an error with a class and a reason that is fit for a condition.
type Error struct {
	Class  Class
	Reason string
	Err    error
}

// Error returns the message, without class or reason.
func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Waiting returns an error for an expected wait. The format is that of fmt.Errorf.
func Waiting(reason, format string, args ...any) error {
	return &Error{Class: ClassWaiting, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Invalid returns an error that only the user can cure. The format is that of fmt.Errorf.
func Invalid(reason, format string, args ...any) error {
	return &Error{Class: ClassInvalid, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Transient returns an error that a retry may cure. The format is that of fmt.Errorf.
func Transient(reason, format string, args ...any) error {
	return &Error{Class: ClassTransient, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Classify returns err, whole, with the class and reason of the outermost
// [Error] in it. Any other error is transient. Classify(nil) is nil.
func Classify(err error) *Error {
	if err == nil {
		return nil
	}
	if classed, ok := errors.AsType[*Error](err); ok {
		return &Error{Class: classed.Class, Reason: classed.Reason, Err: err}
	}
	return &Error{Class: ClassTransient, Reason: ReasonReconcileError, Err: err}
}
