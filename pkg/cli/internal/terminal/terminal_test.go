package terminal

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for _, tc := range []struct{ name, text, want string }{
		{"ordinary text", "3 of 5 completed: größe ✓", "3 of 5 completed: größe ✓"},
		{"escape sequences", "\x1b[2Ja\x1b]0;title\a", "[2Ja]0;title"},
		{"eight-bit controls", "a\u009b2J\x7f", "a2J"},
		{"line breaks and tabs", " a\r\nb\tc\n", "a b c"},
		{"reordering", "a\u202eb\u2028c", "abc"},
		{"invalid UTF-8", "a\x9b\xffb", "a\ufffd\ufffdb"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := Line(tc.text); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestErrorKeepsLinesAndCause(t *testing.T) {
	cause := errors.New("a\x1b\nb")
	if err := Error(cause); err.Error() != "a\nb" || !errors.Is(err, cause) {
		t.Errorf("got %q", err)
	}
}

func TestConfirm(t *testing.T) {
	for answer, want := range map[string]bool{
		"y\n": true, "Y\n": true, "yes\r\n": true, "  YES \n": true,
		"\n": false, "n\n": false, "yes please\n": false, "": false, "y": false,
	} {
		if got := Confirm(t.Context(), strings.NewReader(answer), io.Discard, "Sure?"); got != want {
			t.Errorf("answer %q: got %t, want %t", answer, got, want)
		}
	}
}

func TestConfirmEndsOnInterrupt(t *testing.T) {
	silent, keyboard := io.Pipe()
	t.Cleanup(func() { _ = keyboard.Close() })
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if Confirm(ctx, silent, io.Discard, "Sure?") {
		t.Error("an interrupt counted as yes")
	}
}
