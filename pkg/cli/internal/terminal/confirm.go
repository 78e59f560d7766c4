package terminal

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Confirm asks a question, and reports whether the answer was a whole line that says yes.
// If ctx ends first the answer is no, and a read of in is left pending.
func Confirm(ctx context.Context, in io.Reader, out io.Writer, question string) bool {
	fmt.Fprintf(out, "%s [y/N] ", Line(question))
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if line, err := bufio.NewReader(in).ReadString('\n'); err == nil {
			answers <- strings.ToLower(strings.TrimSpace(line))
		}
	}()
	select {
	case answer, ok := <-answers:
		if ok {
			return answer == "y" || answer == "yes"
		}
	case <-ctx.Done():
	}
	fmt.Fprintln(out)
	return false
}
