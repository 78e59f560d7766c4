package storeproxy

import (
	"context"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
)

// serveStatus gives the store's version, by which an API server chooses its features, and the tenant's own size in place of the store's.
func (p *Proxy) serveStatus(ctx context.Context, request *pb.StatusRequest) (*pb.StatusResponse, error) {
	return route(ctx, p,
		func(t *tenant) (*pb.StatusResponse, error) {
			whole, err := p.store.status(ctx)
			if err != nil {
				return nil, err
			}
			used, _ := t.meter.used()
			return &pb.StatusResponse{Header: t.header(whole.Header), Version: whole.Version, DbSize: used, DbSizeInUse: used, DbSizeQuota: t.Quota}, nil
		},
		func(ctx context.Context, conn *grpc.ClientConn) (*pb.StatusResponse, error) {
			return pb.NewMaintenanceClient(conn).Status(ctx, request, grpc.WaitForReady(true))
		})
}
