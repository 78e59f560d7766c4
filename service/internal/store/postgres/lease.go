package postgres

import (
	"context"
	"errors"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
)

// leaseServer keeps nothing: a lease's ID is the second at which it ends, so it holds in every process and through any restart.
type leaseServer struct{ pb.UnimplementedLeaseServer }

func (leaseServer) LeaseGrant(_ context.Context, request *pb.LeaseGrantRequest) (*pb.LeaseGrantResponse, error) {
	return &pb.LeaseGrantResponse{Header: &pb.ResponseHeader{}, ID: time.Now().Unix() + request.TTL + 1, TTL: request.TTL}, nil
}

func (leaseServer) LeaseTimeToLive(_ context.Context, request *pb.LeaseTimeToLiveRequest) (*pb.LeaseTimeToLiveResponse, error) {
	return &pb.LeaseTimeToLiveResponse{Header: &pb.ResponseHeader{}, ID: request.ID, TTL: max(request.ID-time.Now().Unix(), -1)}, nil
}

const expiredSQL = `SELECT name, id FROM kine AS change WHERE lease > 0 AND lease <= $1
	AND id = (SELECT max(id) FROM kine WHERE name = change.name) ORDER BY lease LIMIT $2`

// expire deletes each key whose lease has ended, unless it has been written again.
func (d *Database) expire(ctx context.Context) error {
	for {
		found, err := d.dialect.DB.QueryContext(ctx, expiredSQL, time.Now().Unix(), maxBatch)
		if err != nil {
			return err
		}
		var deletions errgroup.Group
		count := 0
		for ; found.Next() && err == nil; count++ {
			var name string
			var revision int64
			if err = found.Scan(&name, &revision); err == nil {
				deletions.Go(func() error {
					_, err := d.Client.Txn(ctx).If(clientv3.Compare(clientv3.ModRevision(name), "=", revision)).Then(clientv3.OpDelete(name)).Commit()
					return err
				})
			}
		}
		if err := errors.Join(err, found.Err(), found.Close(), deletions.Wait()); err != nil || count < maxBatch {
			return err
		}
	}
}
