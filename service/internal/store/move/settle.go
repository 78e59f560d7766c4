package move

import (
	"context"
	"errors"
	"fmt"
	"time"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

// sourceTimeout is how long the old store has to say where a tenant is, before the new one is asked.
const sourceTimeout = 5 * time.Second

// Settle ends any try at the move that is still under way, wherever it runs, and reports whether the new store has the tenant.
// It needs only the old store if the move has not taken effect, and only the new one if it has been finished.
func (m Move) Settle(ctx context.Context) (moved bool, err error) {
	source, err := m.fence(ctx)
	switch {
	case err != nil:
		if target, targetErr := proxyrecord.Get(ctx, m.To.Client, m.ID); targetErr == nil && target.Away == nil && len(target.Users) > 0 {
			return true, nil
		}
		return false, err
	case source.Away == nil:
		return false, nil
	default:
		err := m.finish(ctx, source.Away.Handover)
		return err == nil, err
	}
}

// fence writes the record of a tenant that the old store still serves, so that no try can hand it over any more.
func (m Move) fence(ctx context.Context) (proxyrecord.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	for {
		source, err := proxyrecord.Get(ctx, m.From.Client, m.ID)
		if err != nil || source.Away != nil {
			return source, err
		} else if source.Revision == 0 {
			return source, fmt.Errorf("the store behind %s has no record of the ID %s", m.From.Proxy, m.ID)
		}
		source.Held = false
		if _, err := proxyrecord.Put(ctx, m.From.Client, source); !errors.Is(err, proxyrecord.ErrChanged) {
			return source, err
		}
	}
}
