package postgres

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/protobuf/proto"
)

const (
	// A batch takes no further transaction after maxBatch, or after pageBytes of them.
	maxBatch = 100
	// batchTimeout ends a batch whose server has gone silent.
	batchTimeout = 20 * time.Second
	channel      = "berth_changes"

	// insertSQL adds a change. It copies the value that it replaces, which a watch reports.
	insertSQL = `INSERT INTO kine VALUES ($1, $2, $3, $4, $5, $6, $7, $8, (SELECT value FROM kine WHERE id = $6 AND deleted = 0))`
)

// write is a transaction that waits for its batch.
type write struct {
	txn
	ctx     context.Context
	outcome outcome
	done    chan error
}

// write deletes a range in steps, each of which has the transaction's conditions. In one it would hold up every other tenant.
func (d *Database) write(ctx context.Context, t txn) (outcome, error) {
	var deleted int64
	for names := t.erases; names != nil; {
		present, err := d.dialect.CurrentRevision(ctx)
		if err != nil {
			return outcome{}, err
		}
		page, err := d.log.List(ctx, names.start, names.end, maxBatch, present, false, false)
		if err != nil {
			return outcome{}, err
		} else if len(page.Events) == 0 {
			break
		}
		step := txn{TxnRequest: &pb.TxnRequest{Compare: t.Compare}, names: slices.Clone(t.names[:len(t.Compare)]), valued: t.valued}
		for _, event := range page.Events {
			remove := &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: &pb.DeleteRangeRequest{Key: keyOf(event.KV.Key)}}
			step.Success, step.names = append(step.Success, &pb.RequestOp{Request: remove}), append(step.names, event.KV.Key)
			names.start = event.KV.Key + "\x01"
		}
		o, err := d.submit(ctx, step)
		if deleted += o.deleted; err != nil || !o.succeeded {
			return o, err
		}
	}
	o, err := d.submit(ctx, t)
	o.deleted += deleted
	return o, err
}

func (d *Database) submit(ctx context.Context, t txn) (outcome, error) {
	w := &write{txn: t, ctx: ctx, done: make(chan error, 1)}
	select {
	case d.writes <- w:
	case <-ctx.Done():
		return outcome{}, ctx.Err()
	}
	select {
	case err := <-w.done:
		return w.outcome, err
	case <-ctx.Done():
		return outcome{}, ctx.Err()
	}
}

// writeBatches commits together all the transactions that came during the last commit.
func (d *Database) writeBatches() {
	var conn *pgx.Conn
	for {
		var batch []*write
		select {
		case <-d.lifetime.Done():
			if conn != nil {
				hangUp(conn)
			}
			return
		case first := <-d.writes:
			batch = d.gather(first)
		}
		ctx, cancel := context.WithTimeout(d.lifetime, batchTimeout)
		var err error
		// The server may have closed an idle connection. Until a batch is decided, it is safe to try again.
		for decided, tries := false, 0; tries == 0 || err != nil && !decided && tries < 2; tries++ {
			if err = nil; conn == nil {
				conn, err = pgx.ConnectConfig(ctx, d.config.conn)
			}
			if err == nil {
				decided, err = commit(ctx, conn, batch)
			}
			if err != nil && conn != nil {
				hangUp(conn)
				conn = nil
			}
		}
		if cancel(); strings.HasPrefix(codeOf(err), "531") {
			err = rpctypes.ErrGRPCNoSpace
		}
		for _, w := range batch {
			w.done <- err
		}
	}
}

func (d *Database) gather(first *write) []*write {
	batch := []*write{first}
	for size := proto.Size(first.TxnRequest); len(batch) < maxBatch && size < pageBytes; {
		select {
		case next := <-d.writes:
			batch, size = append(batch, next), size+proto.Size(next.TxnRequest)
		default:
			return batch
		}
	}
	return batch
}

// commit takes two round trips, however many transactions there are.
func commit(ctx context.Context, conn *pgx.Conn, batch []*write) (decided bool, err error) {
	var names, valued []string
	for _, w := range batch {
		names, valued = append(names, w.names...), append(valued, w.valued...)
	}
	var s state
	var before, after pgx.Batch
	before.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	before.Queue(lockSQL)
	before.Queue(headsSQL, slices.Compact(slices.Sorted(slices.Values(names))), valued).Query(func(found pgx.Rows) error { return s.scan(found) })
	if err := conn.SendBatch(ctx, &before).Close(); err != nil {
		return false, err
	}
	for _, w := range batch {
		if w.ctx.Err() == nil {
			w.outcome = s.apply(w.txn, func(row ...any) { after.Queue(insertSQL, row...) })
		}
	}
	if after.Len() > 0 {
		after.Queue(`NOTIFY ` + channel)
	}
	after.Queue(`COMMIT`)
	return true, conn.SendBatch(ctx, &after).Close()
}

// apply decides a transaction, and gives each of its changes the next revision.
func (s *state) apply(t txn, insert func(row ...any)) (o outcome) {
	var operations []*pb.RequestOp
	operations, o.succeeded = t.decide(*s)
	for _, op := range operations {
		put, remove := op.GetRequestPut(), op.GetRequestDeleteRange()
		if put != nil {
			name, _ := nameOf(put.Key) // parse has checked it.
			last := s.heads[name]
			s.revision++
			next, created := head{id: s.revision, created: last.created, lease: put.Lease, live: true, value: put.Value}, 0
			if !last.live {
				next.created, created = next.id, 1
			}
			if put.IgnoreLease {
				next.lease = last.lease
			}
			s.heads[name] = next
			insert(next.id, name, created, 0, next.created, last.id, next.lease, put.Value)
		} else if name, _ := nameOf(remove.GetKey()); len(remove.GetRangeEnd()) == 0 && s.heads[name].live {
			last := s.heads[name]
			s.revision++
			s.heads[name], o.deleted = head{id: s.revision}, o.deleted+1
			insert(s.revision, name, 0, 1, last.created, last.id, 0, nil)
		}
	}
	o.revision = s.revision
	return o
}
