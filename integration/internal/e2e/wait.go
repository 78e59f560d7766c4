package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// waitTimeout ends a test that would hang. It is no measure of speed.
const waitTimeout = 3 * time.Minute

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until check returns nil.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	EventuallyWithin(t, waitTimeout, what, check)
}

// EventuallyWithin is Eventually for what may take longer than is usual.
func EventuallyWithin(t testing.TB, timeout time.Duration, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(timeout)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// Same returns an error that shows how got differs from want, or nil.
func Same[T any](want, got T) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("(-want +got):\n%s", diff)
	}
	return nil
}

// Mentions returns an error unless text holds every part.
func Mentions(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is not in %q", part, text)
		}
	}
	return nil
}

// Refused returns an error unless err is one that mentions every part.
func Refused(err error, parts ...string) error {
	if err == nil {
		return fmt.Errorf("it was allowed, and should have been refused with %q", parts)
	}
	return Mentions(err.Error(), parts...)
}

// HasCondition returns an error unless a condition is as want says, in the form
// Type=Status/Reason, and its message mentions every part.
func HasCondition(conditions []metav1.Condition, want string, parts ...string) error {
	conditionType, _, _ := strings.Cut(want, "=")
	c := meta.FindStatusCondition(conditions, conditionType)
	if c == nil {
		return fmt.Errorf("there is no condition %s", conditionType)
	}
	if got := fmt.Sprintf("%s=%s/%s", c.Type, c.Status, c.Reason); got != want {
		return fmt.Errorf("want %s, got %s: %s", want, got, c.Message)
	}
	return Mentions(c.Message, parts...)
}
