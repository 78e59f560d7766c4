package sandbox

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"berth.dev/berth/integration/internal/process"
)

// await calls try until it succeeds. If time runs out, it returns the last error
// that try gave for a reason of its own.
func await(ctx context.Context, timeout time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var last error
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		err := try(ctx)
		if err == nil {
			return nil
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), last)
		case <-time.After(pause):
		}
	}
}

// awaitDaemon is await for a process that is starting. It gives up as soon as the
// process ends, and its error quotes the log.
func awaitDaemon(ctx context.Context, id process.ID, log string, ready func(context.Context) error) error {
	err := await(ctx, 2*time.Minute, func(ctx context.Context) error {
		if !id.Running() {
			return nil
		}
		return ready(ctx)
	})
	if err == nil && !id.Running() {
		err = fmt.Errorf("process %d ended", id.PID)
	}
	if err != nil {
		text, _ := os.ReadFile(log)
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		return fmt.Errorf("%w; %s ends:\n%s", err, log, strings.Join(lines[max(0, len(lines)-10):], "\n"))
	}
	return nil
}
