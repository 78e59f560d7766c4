// Package move takes a running tenant from one store to another.
//
// It copies the tenant's keys, compares the copy, and catches up with what was written meanwhile. Then it has the proxies
// hold the tenant's requests, catches up a last time, and points the tenant's record in the old store at the new one.
// That one write is the move. Before it the old store serves, and after it the new one, whenever the move is cut off.
package move

import (
	"context"
	"errors"
	"fmt"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

const (
	// The hold begins once catching up takes less than shortRound, or after maxRounds.
	shortRound = 300 * time.Millisecond
	maxRounds  = 10
	// releaseTimeout bounds the ending of a hold whose move has failed. The proxies end it otherwise.
	releaseTimeout = 2 * time.Second
)

// Store is one side of a move.
type Store struct {
	// Client has the rights of the store's administrator.
	Client *clientv3.Client
	// Proxy is the host and port of the store's proxy.
	Proxy string
}

// Move is that of one tenant.
type Move struct {
	ID       string
	From, To Store
}

// Run makes the move, or finishes one that was cut off, and returns for how long it held the tenant. The old store keeps its copy.
// After an error the tenant is served, by one store or the other, and Run can be called again.
func (m Move) Run(ctx context.Context) (held time.Duration, err error) {
	// The order of these reads, and of the writes in begin, makes all but the newest of several tries fail.
	target, err := proxyrecord.Get(ctx, m.To.Client, m.ID)
	if err != nil {
		return 0, err
	}
	source, err := proxyrecord.Get(ctx, m.From.Client, m.ID)
	switch {
	case err != nil:
		return 0, err
	case source.Away != nil && source.Away.Proxy == m.To.Proxy:
		return 0, m.finish(ctx, source.Away.Handover)
	case source.Revision == 0 || source.Away != nil:
		return 0, fmt.Errorf("the store behind %s does not serve the ID %s", m.From.Proxy, m.ID)
	case target.Revision != 0 && target.Away == nil:
		return 0, fmt.Errorf("the store behind %s serves the ID %s already, and a move would overwrite that data", m.To.Proxy, m.ID)
	}
	if found, err := m.To.Client.Get(ctx, proxyrecord.Root(m.ID), clientv3.WithPrefix(), clientv3.WithCountOnly()); err != nil {
		return 0, err
	} else if target.Revision == 0 && found.Count > 0 {
		return 0, fmt.Errorf("the store behind %s has data of the ID %s already, and a move would overwrite that", m.To.Proxy, m.ID)
	}
	if source, target, err = m.begin(ctx, source, target); err != nil {
		return 0, err
	}
	c := newCopier(m, source, target)
	if err := c.prepare(ctx); err != nil {
		return 0, err
	}
	start := time.Now()
	handover, err := m.switchOver(ctx, c)
	if held = time.Since(start); err != nil {
		return held, err
	}
	return held, m.finish(ctx, handover)
}

// begin writes both records, so that an earlier try can neither hand the tenant over nor write to the copy.
func (m Move) begin(ctx context.Context, source, target proxyrecord.Record) (_, _ proxyrecord.Record, err error) {
	source.Held = false
	if source, err = proxyrecord.Put(ctx, m.From.Client, source); err != nil {
		return source, target, err
	}
	away := proxyrecord.Away{Proxy: m.From.Proxy}
	if target.Away != nil {
		away.LeftAt, away.Handover = target.Away.LeftAt, target.Away.Handover
	}
	target.Users, target.Prefix, target.Quota, target.Away = source.Users, source.Prefix, source.Quota, &away
	target, err = proxyrecord.Put(ctx, m.To.Client, target)
	return source, target, err
}

// switchOver holds the tenant, and hands it over or lets it go on.
func (m Move) switchOver(ctx context.Context, c *copier) (handover int64, err error) {
	source, target := c.source, c.target
	source.Held = true
	if source, err = proxyrecord.Put(ctx, m.From.Client, source); err != nil {
		return 0, err
	}
	source.Held = false
	defer func(released proxyrecord.Record) {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
			defer cancel()
			_, _ = proxyrecord.Put(ctx, m.From.Client, released) // It fails if the handover took effect after all.
		}
	}(source)

	if err := c.catchUp(ctx, source.Revision); err != nil {
		return 0, err
	}
	start, err := c.compareCounts(ctx)
	if err != nil {
		return 0, err
	}
	arrival := source.Revisions.Next(c.lastChange, source.Revision, start)
	target.Away.Arrival = &arrival
	if _, err := proxyrecord.Put(ctx, m.To.Client, target); err != nil {
		return 0, err
	}
	source.Away = &proxyrecord.Away{Proxy: m.To.Proxy, LeftAt: source.Revision, Handover: arrival.Base}
	_, err = proxyrecord.Put(ctx, m.From.Client, source)
	return arrival.Base, err
}

// finish has the new store serve the tenant. Its proxy does the same for the first request that the old one forwards.
func (m Move) finish(ctx context.Context, handover int64) error {
	for {
		switch target, err := proxyrecord.Get(ctx, m.To.Client, m.ID); {
		case err != nil:
			return err
		case target.Revision != 0 && target.Away == nil:
			return nil
		case !target.Awaits(handover):
			return fmt.Errorf("neither the store behind %s nor the one behind %s serves the ID %s", m.From.Proxy, m.To.Proxy, m.ID)
		default:
			if _, err := proxyrecord.Put(ctx, m.To.Client, target.Arrived()); !errors.Is(err, proxyrecord.ErrChanged) {
				return err
			}
		}
	}
}
