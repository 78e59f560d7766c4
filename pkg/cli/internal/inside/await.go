package inside

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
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
	var object *T
	var cause error
	if wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(context.Context) (bool, error) {
		object, cause = get(ctx, name, metav1.GetOptions{})
		return cause == nil && done(object), nil
	}) == nil {
		return object, nil
	} else if ctx.Err() != nil {
		return nil, errInterrupted
	}
	cause = cmp.Or(c.Explain(cause), errors.New("check that the tenant's controller manager runs"))
	return nil, fmt.Errorf("timed out after %s waiting for %s: %w", timeout, goal, cause)
}
