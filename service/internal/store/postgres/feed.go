package postgres

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	kine "github.com/k3s-io/kine/pkg/server"
)

const (
	// pollInterval covers a notification that is lost with its connection.
	pollInterval = time.Second
	// pendingBytes is how much may wait for one watch. One that lags further reads the database itself.
	pendingBytes = 1 << 20
)

// feed reads each change once, and hands it to the watches that keep up.
type feed struct {
	mutex sync.Mutex
	// revision is the last that has been handed out.
	revision int64
	watchers map[*watcher]bool
}

func (d *Database) follow(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, d.config.conn)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	_, err = conn.Exec(ctx, `LISTEN `+channel)
	for err == nil {
		if err = d.catchUp(ctx); err == nil {
			err = awaitChange(ctx, conn)
		}
	}
	return err
}

// awaitChange also takes the notifications that have gathered, since one reading answers them all.
func awaitChange(ctx context.Context, conn *pgx.Conn) error {
	for timeout, taken := pollInterval, 0; taken < pageRows; timeout, taken = 50*time.Microsecond, taken+1 {
		short, cancel := context.WithTimeout(ctx, timeout)
		_, err := conn.WaitForNotification(short)
		if cancel(); pgconn.Timeout(err) {
			return ctx.Err()
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (d *Database) catchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	for f := &d.feed; ; {
		f.mutex.Lock()
		last, watched := f.revision, len(f.watchers) > 0
		f.mutex.Unlock()
		var batch kine.EventBatch
		var err error
		if watched && last > 0 {
			batch, err = d.log.After(ctx, "", "", last, 0)
		}
		switch {
		case !watched || last == 0 || errors.Is(err, kine.ErrCompacted) || errors.Is(err, kine.ErrFutureRev):
			present, err := d.dialect.CurrentRevision(ctx)
			if err == nil {
				f.skipTo(present)
			}
			return err
		case err != nil || len(batch.Events) == 0:
			return err
		case f.handOut(batch.Events) >= batch.CurrentRev:
			return nil
		}
	}
}

// skipTo leaves it to each watch to read what came between.
func (f *feed) skipTo(revision int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for w := range f.watchers {
		w.fallBehind()
	}
	f.revision = revision
}

func (f *feed) handOut(events []*kine.Event) (revision int64) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.revision = events[len(events)-1].KV.ModRevision
	for w := range f.watchers {
		for _, event := range events {
			switch {
			case w.behind || !w.names.has(event.KV.Key) || event.KV.ModRevision <= w.sent:
			case w.bytes > pendingBytes:
				w.fallBehind()
			default:
				w.pending, w.bytes = append(w.pending, event), w.bytes+len(event.KV.Key)+2*len(event.KV.Value)
				w.wake()
			}
		}
		if w.stream.asked != 0 {
			w.wake()
		}
	}
	return f.revision
}
