// Package terminal writes to, and asks, the person who runs a command.
package terminal

import (
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/duration"
)

// Line makes text safe to print as part of one line. Line breaks and tabs become spaces, and
// characters that would control a terminal are dropped.
func Line(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return ' '
		}
		return r
	}, Block(text)))
}

// Block drops the characters that would control a terminal, and keeps line feeds and tabs.
func Block(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return -1
		}
		return r
	}, text)
}

// Cell is Line for a table, in which an empty value would shift the columns for a script.
func Cell(text string) string {
	if text = Line(text); text == "" {
		return "<none>"
	}
	return text
}

// Age gives the time from then to now in kubectl's short form.
func Age(then, now time.Time) string {
	if then.IsZero() {
		return "<unknown>"
	}
	// The cluster's clock may run ahead of this machine's.
	return duration.HumanDuration(max(now.Sub(then), 0))
}

// Time gives a moment as Kubernetes does.
func Time(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

// Error returns err with its message passed through Block. Error(nil) is nil.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return safeError{err}
}

type safeError struct{ cause error }

func (e safeError) Error() string { return Block(e.cause.Error()) }

func (e safeError) Unwrap() error { return e.cause }
