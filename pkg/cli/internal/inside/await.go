package inside

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	pollInterval = 250 * time.Millisecond
	// ElectionTimeout is long enough for a tenant's controller manager to elect a new leader.
	ElectionTimeout = time.Minute
)

// Await reads an object until done accepts it, and returns it. A failed read is tried
// again, since the API server may be restarting. The goal completes "waiting for …".
func Await[T any](
	ctx context.Context, c *Client, get func(context.Context, string, metav1.GetOptions) (*T, error), name, goal string, timeout time.Duration, done func(*T) bool,
) (*T, error) {
	deadline := time.Now().Add(timeout)
	for {
		object, err := get(ctx, name, metav1.GetOptions{})
		switch err = c.Explain(err); {
		case err == nil && done(object):
			return object, nil
		case ctx.Err() != nil:
			return nil, errInterrupted
		case !time.Now().Before(deadline):
			if err == nil {
				err = errors.New("check that the tenant's controller manager runs")
			}
			return nil, fmt.Errorf("timed out after %s waiting for %s: %w", timeout, goal, err)
		}
		select {
		case <-ctx.Done():
			return nil, errInterrupted
		case <-time.After(pollInterval):
		}
	}
}
