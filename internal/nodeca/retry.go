package nodeca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	defaultPause = time.Second
	// longestPause keeps down the number of signing requests, which a node cannot delete.
	longestPause = 15 * time.Second
)

// passing is an error that may go away by itself.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

func passes(err error) bool {
	_, ok := errors.AsType[passing](err)
	return ok
}

// retry calls try until it returns anything but a passing error. When ctx ends, it gives the last
// cause that was not just that end.
func (k Kubelet) retry(ctx context.Context, try func() error) error {
	var cause error
	for pause := cmp.Or(k.pause, defaultPause); ; pause = min(2*pause, longestPause) {
		err := try()
		if !passes(err) {
			return err
		}
		if ctx.Err() == nil && (cause == nil || cause.Error() != err.Error()) {
			cause = err
			k.Progress(fmt.Sprintf("Trying again, since %v.", err))
		}
		if !sleep(ctx, pause) {
			end := "interrupted"
			if errors.Is(ctx.Err(), context.DeadlineExceeded) {
				end = "timed out"
			}
			return fmt.Errorf("%s: %w\nThe kubelet works as before, and it is safe to run this again", end, cmp.Or(cause, err))
		}
	}
}

// sleep reports whether ctx has lasted for d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
