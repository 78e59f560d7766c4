package storeproxy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

const (
	// maxHold is how long a move may hold a tenant. After that a proxy calls the move off, since whoever made it may have died.
	maxHold = 3 * time.Second
	// maxHops is how many moves a request follows.
	maxHops = 16
)

// route has a request served where the tenant's record says: here, or by the proxy of the store to which it has moved.
// It starts again when here returns errStale.
func route[Response any](
	ctx context.Context, p *Proxy, here func(*tenant) (Response, error), there func(context.Context, *grpc.ClientConn) (Response, error),
) (none Response, err error) {
	c, err := identify(ctx)
	if err != nil {
		return none, err
	}
	t, err := p.directory.find(ctx, c.id)
	// A refusal must not rest on an old record. Nor may two proxies pass a request back and forth because of one.
	if err == nil && (t.Away == nil && !slices.Contains(t.Users, c.User) || t.Away != nil && c.Hops > 0) {
		t, err = p.directory.refresh(ctx, c.id)
	}
	for err == nil {
		switch {
		case t.Awaits(c.Handover):
			t, err = p.rewrite(ctx, t.Arrived())
		case t.Away != nil && c.Hops >= maxHops:
			return none, status.Errorf(codes.Unavailable, "no store serves this tenant, after %d moves were followed", maxHops)
		case t.Away != nil:
			conn, err := p.peers.dial(t.Away.Proxy)
			if err != nil {
				return none, err
			}
			return there(c.forwarded(ctx, t.Away.Handover), conn)
		case !slices.Contains(t.Users, c.User):
			return none, errDenied
		case t.Held:
			t, err = p.afterHold(ctx, t)
		default:
			if response, err := here(t); !errors.Is(err, errStale) {
				return response, err
			}
			t, err = p.directory.refresh(ctx, c.id)
		}
	}
	return none, err
}

// afterHold returns the record that follows one which is held.
func (p *Proxy) afterHold(ctx context.Context, t *tenant) (*tenant, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-t.superseded:
		return p.directory.find(ctx, t.ID)
	case <-time.After(maxHold - time.Since(t.since)):
		released := t.Record
		released.Held = false
		return p.rewrite(ctx, released)
	}
}

// rewrite stores a record unless someone else's write came first, and returns whichever won.
func (p *Proxy) rewrite(ctx context.Context, record proxyrecord.Record) (*tenant, error) {
	if _, err := proxyrecord.Put(ctx, p.store, record); err != nil && !errors.Is(err, proxyrecord.ErrChanged) {
		return nil, status.Errorf(codes.Unavailable, "the store does not let its proxy end a move: %v", err)
	}
	return p.directory.refresh(ctx, record.ID)
}

// confirm returns errStale unless the store still has this record.
func (p *Proxy) confirm(ctx context.Context, t *tenant) error {
	now, err := p.directory.refresh(ctx, t.ID)
	if err == nil && now.Revision != t.Revision {
		return errStale
	}
	return err
}

// refuse returns a refusal, unless it rests on a record that has changed.
func (p *Proxy) refuse(ctx context.Context, t *tenant, refusal error) error {
	return cmp.Or(p.confirm(ctx, t), refusal)
}
