package storeproxy

import (
	"context"
	"maps"
	"math/bits"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	maxTTL = 1 << 30
	// maxLeaseKeys is upstream's limit too. All keys of a lease are deleted in one revision.
	maxLeaseKeys = 1000
)

func checkTTL(seconds int64) error {
	if seconds < 0 || seconds > maxTTL {
		return status.Errorf(codes.InvalidArgument, "%d is no lease of this tenant: a lease lasts from 1 to %d seconds", seconds, maxTTL)
	}
	return nil
}

// serveGrant gives a lease whose ID is its TTL, and asks nothing of the store. So a tenant can neither name another's lease nor
// pile up its own, and an ID holds at every replica and after a move. A key gets a lease of the store when it is written.
func (p *Proxy) serveGrant(ctx context.Context, request *pb.LeaseGrantRequest) (*pb.LeaseGrantResponse, error) {
	if request.ID != 0 {
		return nil, status.Error(codes.Unimplemented, "the store's proxy chooses the ID of a lease itself")
	}
	ttl := max(request.TTL, 1)
	granted := &pb.LeaseGrantResponse{Header: &pb.ResponseHeader{}, ID: ttl, TTL: ttl}
	return route(ctx, p,
		func(*tenant) (*pb.LeaseGrantResponse, error) { return granted, checkTTL(ttl) },
		func(context.Context, *grpc.ClientConn) (*pb.LeaseGrantResponse, error) { return granted, checkTTL(ttl) })
}

// leaseTerms returns the TTL of a store's lease for keys that must live ttl seconds, and for how long it takes further keys.
// No key expires early, and none over 5% late. Each doubling has 32 TTLs, so there are few leases whatever is asked for.
func leaseTerms(ttl int64) (granted int64, reuse time.Duration) {
	step := int64(1) << max(bits.Len64(uint64(ttl))-6, 0)
	rounded := (ttl + step - 1) / step * step
	return rounded + rounded/64, time.Duration(rounded/64) * time.Second
}

// leases are those of the store that still take one tenant's keys, by their TTL.
type leases struct {
	mutex sync.Mutex
	open  map[int64]*lease
}

type lease struct {
	id    int64
	until time.Time
	keys  int
}

// get returns 0 for a key that stays.
func (l *leases) get(ctx context.Context, store store, ttl int64) (int64, error) {
	if ttl == 0 {
		return 0, nil
	}
	granted, reuse := leaseTerms(ttl)
	if id := l.reuse(granted); id != 0 {
		return id, nil
	}
	until := time.Now().Add(reuse)
	response, err := pb.NewLeaseClient(store.ActiveConnection()).LeaseGrant(ctx, &pb.LeaseGrantRequest{TTL: granted}, grpc.WaitForReady(true))
	if err != nil {
		return 0, err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	maps.DeleteFunc(l.open, func(_ int64, old *lease) bool { return time.Now().After(old.until) })
	l.open[granted] = &lease{id: response.ID, until: until, keys: 1}
	return response.ID, nil
}

func (l *leases) reuse(granted int64) int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	open := l.open[granted]
	if open == nil || open.keys == maxLeaseKeys || time.Now().After(open.until) {
		return 0
	}
	open.keys++
	return open.id
}
