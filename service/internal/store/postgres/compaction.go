package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

const (
	// History is kept for historyTime, and at most compactionInterval longer.
	historyTime        = 5 * time.Minute
	compactionInterval = 30 * time.Second
	// compactionStep is how many revisions one transaction compacts.
	compactionStep = 1000
)

// Maintain expires keys and compacts history until the database is closed. Any number of processes may do that at once.
func (d *Database) Maintain() {
	var revisions []int64
	d.running.Go(func() { d.repeat(time.Second, "expiring keys", d.expire) })
	d.running.Go(func() {
		d.repeat(compactionInterval, "compacting", func(ctx context.Context) error {
			present, err := d.dialect.CurrentRevision(ctx)
			if err != nil {
				return err
			} else if revisions = append(revisions, present); len(revisions) <= int(historyTime/compactionInterval) {
				return nil
			}
			old := revisions[0]
			revisions = revisions[1:]
			return d.compact(ctx, old)
		})
	})
}

func (s kvServer) Compact(ctx context.Context, request *pb.CompactionRequest) (*pb.CompactionResponse, error) {
	if err := s.await(ctx); err != nil {
		return nil, err
	}
	return &pb.CompactionResponse{Header: s.header(0)}, forClient(ctx, s.compact(ctx, request.Revision))
}

// compact does not use kine's own loop, which ends the process if a commit fails.
func (d *Database) compact(ctx context.Context, revision int64) error {
	for {
		// Of two processes that take the same step, one fails with 40001, and goes on from where the other ended.
		if done, err := d.compactStep(ctx, revision); done || err != nil && codeOf(err) != "40001" {
			return err
		}
	}
}

func (d *Database) compactStep(ctx context.Context, revision int64) (done bool, err error) {
	tx, err := d.dialect.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }() // It fails after a commit.
	from, fromErr := tx.GetCompactRevision(ctx)
	present, err := tx.CurrentRevision(ctx)
	to := min(revision, present, from+compactionStep)
	if err := cmp.Or(fromErr, err); err != nil || to <= from {
		return err == nil, err
	}
	if err := tx.SetCompactRevision(ctx, to); err != nil {
		return false, err
	}
	if _, err := tx.Compact(ctx, from, to); err != nil {
		return false, err
	}
	return false, tx.Commit()
}
