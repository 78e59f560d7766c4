//go:build apiserver

package storeproxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/move"
	"berth.dev/berth/service/internal/store/proxyrecord"
	"berth.dev/berth/service/internal/store/proxyreport"
)

func moveTenant(t testing.TB, id string, from, to *testStore) {
	t.Helper()
	must(t, errorOf(move.Move{ID: id, From: from.side(), To: to.side()}.Run(t.Context())))
}

func TestAPIMoveThereAndBackUnderWrites(t *testing.T) { onEachBackend(t, moveThereAndBackUnderWrites) }

func moveThereAndBackUnderWrites(t *testing.T, start func(testing.TB) *testStore) {
	older, newer := startStore(t), start(t)
	// Their writes move both stores' revisions on, also after the tenant has left.
	neighbours := []*traffic{startTraffic(t, older.add(t, "red", ampleQuota)), startTraffic(t, newer.add(t, "green", ampleQuota))}
	blue := older.add(t, "blue", ampleQuota)
	untouched := blue.mustPut(t, "untouched", []byte("first"), 0)
	tr := startTraffic(t, blue)
	for _, way := range [][2]*testStore{{older, newer}, {newer, older}, {older, newer}} {
		moveTenant(t, "blue", way[0], way[1])
		must(t, errorOf(way[0].admin.Delete(t.Context(), etcd.Root("blue"), clientv3.WithPrefix())))
		tr.await(t)
	}
	for _, tr := range append(neighbours, tr) {
		tr.check(t)
	}

	// A client still holds the revision that the first store gave.
	conflict, err := blue.OptimisticPut(t.Context(), blue.prefix+"untouched", nil, untouched+1, kubernetes.PutOptions{GetOnFailure: true})
	must(t, err)
	expect(t, fmt.Sprint(false, untouched, "first"), fmt.Sprint(conflict.Succeeded, conflict.KV.ModRevision, string(conflict.KV.Value)))
	blue.mustPut(t, "untouched", []byte("second"), untouched)
	expect(t, blue.contents(t), connect(t, blue.user, newer.replicas...).contents(t))
}

func TestAPIMoveKeepsExpiryQuotaAndKeptGenerations(t *testing.T) {
	onEachBackend(t, moveKeepsExpiryQuotaAndKeptGenerations)
}

func moveKeepsExpiryQuotaAndKeptGenerations(t *testing.T, start func(testing.TB) *testStore) {
	from, to, ctx := start(t), start(t), t.Context()
	blue := from.add(t, "blue", 1<<20)
	blue.putWithTTL(t, "events/a", 3600)
	must(t, errorOf(from.admin.Put(ctx, "/blue/0/kept", "earlier")))
	fill(t, blue, 100_000)
	before := blue.contents(t)
	moveTenant(t, "blue", from, to)

	expect(t, before, blue.contents(t))
	expectRefusal(t, errorOf(blue.put(ctx, "more", make([]byte, 100_000), 0)), codes.ResourceExhausted)
	event, err := to.admin.Get(ctx, blue.prefix+"events/a")
	must(t, err)
	left, err := to.admin.TimeToLive(ctx, clientv3.LeaseID(event.Kvs[0].Lease))
	must(t, err)
	if left.TTL < 3400 || left.TTL > 3800 {
		t.Errorf("the event has %d s left", left.TTL)
	}
	kept, err := to.admin.Get(ctx, "/blue/0/kept")
	must(t, err)
	value, _, _ := proxyrecord.Original(kept.Kvs[0].Value)
	expect(t, "earlier", string(value))
}

func TestAPIHistoryStaysInTheOldStore(t *testing.T) {
	from, to, ctx := startStore(t), startStore(t), t.Context()
	blue := from.add(t, "blue", ampleQuota)
	first := blue.mustPut(t, "a", nil, 0)
	blue.mustDelete(t, "a", first)
	moveTenant(t, "blue", from, to)

	expect(t, true, errors.Is(errorOf(blue.KV.Get(ctx, blue.prefix, clientv3.WithPrefix(), clientv3.WithRev(first))), rpctypes.ErrCompacted))
	response := <-blue.Watch(ctx, blue.prefix, clientv3.WithPrefix(), clientv3.WithRev(first+1))
	expect(t, true, errors.Is(response.Err(), rpctypes.ErrCompacted))
}

// TestAPIReplicaThatMissesTheMove has a replica that hears of no record by its watch.
func TestAPIReplicaThatMissesTheMove(t *testing.T) {
	from, to := startStore(t), startStore(t)
	blue := from.add(t, "blue", ampleQuota)
	deaf := startReplica(t, from.dial(t, grpc.WithChainStreamInterceptor(dropRecordWatches)), "127.0.0.1:0")
	behind := connect(t, blue.user, deaf)
	first := behind.mustPut(t, "a", []byte("first"), 0)
	events := behind.Watch(t.Context(), blue.prefix, clientv3.WithPrefix(), clientv3.WithRev(first))
	expect(t, first, (<-events).Events[0].Kv.ModRevision)

	moveTenant(t, "blue", from, to)
	second := blue.mustPut(t, "a", []byte("second"), first)
	must(t, errorOf(from.admin.Delete(t.Context(), etcd.Root("blue"), clientv3.WithPrefix())))
	for response := range events {
		if must(t, response.Err()); len(response.Events) > 0 {
			expect(t, second, response.Events[0].Kv.ModRevision)
			break
		}
	}

	// Now the second store has such a replica, and a read is the first thing that it is asked.
	behind = connect(t, blue.user, startReplica(t, to.dial(t, grpc.WithChainStreamInterceptor(dropRecordWatches)), "127.0.0.1:0"))
	moveTenant(t, "blue", to, from)
	third := blue.mustPut(t, "a", []byte("third"), second)
	expect(t, map[string]string{"a": fmt.Sprint(third, " third")}, behind.contents(t))
}

type withoutRecords struct{ grpc.ClientStream }

func (s withoutRecords) SendMsg(message any) error {
	if request, ok := message.(*pb.WatchRequest); ok && string(request.GetCreateRequest().GetKey()) == proxyrecord.KeyPrefix {
		return nil
	}
	return s.ClientStream.SendMsg(message)
}

func dropRecordWatches(
	ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	return withoutRecords{stream}, err
}

// TestAPIMoveCutOffAtEachWrite lets the mover die just after each of its writes in turn, without learning whether that took effect.
func TestAPIMoveCutOffAtEachWrite(t *testing.T) {
	from, to := startStore(t), startStore(t)
	var left atomic.Int64
	dies := grpc.WithChainUnaryInterceptor(func(
		ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, call grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		if left.Load() > 0 {
			if err := call(ctx, method, request, reply, conn, options...); !strings.HasSuffix(method, "/Txn") || left.Add(-1) > 0 {
				return err
			}
		}
		return errors.New("the mover has died")
	})
	source, target := move.Store{Client: from.dial(t, dies), Proxy: from.side().Proxy}, move.Store{Client: to.dial(t, dies), Proxy: to.side().Proxy}
	outcomes := map[string]bool{}
	for writes, finished := int64(1), false; !finished; writes++ {
		id := fmt.Sprint("tenant", writes)
		tr := startTraffic(t, from.add(t, id, ampleQuota))
		left.Store(writes)
		_, err := move.Move{ID: id, From: source, To: target}.Run(t.Context())
		finished = err == nil
		record := from.record(t, id)
		outcomes[fmt.Sprint("held: ", record.Held, ", handed over: ", record.Away != nil)] = true
		// The tenant goes on with nobody's help, and the move can be made again.
		tr.await(t)
		moveTenant(t, id, from, to)
		tr.check(t)
		expect(t, true, to.record(t, id).Away == nil && from.record(t, id).Away != nil)
	}
	expect(t, map[string]bool{"held: false, handed over: false": true, "held: true, handed over: false": true, "held: false, handed over: true": true}, outcomes)
}

func TestAPIMoveNeverOverwritesAServedTenant(t *testing.T) {
	from, to := startStore(t), startStore(t)
	from.add(t, "blue", ampleQuota)
	namesake := to.add(t, "blue", ampleQuota)
	namesake.mustPut(t, "a", nil, 0)
	before := namesake.contents(t)
	expectRefusal(t, errorOf(move.Move{ID: "blue", From: from.side(), To: to.side()}.Run(t.Context())), codes.Unknown, "serves the ID blue already")
	expectRefusal(t, errorOf(move.Move{ID: "blue", From: to.side(), To: to.side()}.Run(t.Context())), codes.Unknown, "serves the ID blue already")
	expect(t, before, namesake.contents(t))
}

// pausingSides returns the stores as a mover sees them that counts left down with each write, and calls meanwhile before the write that brings it to 0.
func pausingSides(t *testing.T, from, to *testStore, left *atomic.Int64, meanwhile *func()) (source, target move.Store) {
	freezes := grpc.WithChainUnaryInterceptor(func(
		ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, call grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		if strings.HasSuffix(method, "/Txn") && left.Add(-1) == 0 {
			(*meanwhile)()
		}
		return call(ctx, method, request, reply, conn, options...)
	})
	return move.Store{Client: from.dial(t, freezes), Proxy: from.side().Proxy}, move.Store{Client: to.dial(t, freezes), Proxy: to.side().Proxy}
}

// TestAPIMoverThatWasFrozen has one mover stand still before each of its writes in turn, while another makes the move.
func TestAPIMoverThatWasFrozen(t *testing.T) {
	from, to := startStore(t), startStore(t)
	var left atomic.Int64
	var meanwhile func()
	source, target := pausingSides(t, from, to, &left, &meanwhile)
	for writes := int64(1); left.Load() <= 0; writes++ {
		id := fmt.Sprint("tenant", writes)
		tr := startTraffic(t, from.add(t, id, ampleQuota))
		left.Store(writes)
		meanwhile = func() {
			moveTenant(t, id, from, to)
			tr.await(t)
		}
		if _, err := (move.Move{ID: id, From: source, To: target}).Run(t.Context()); err != nil && left.Load() > 0 {
			t.Error("a move that nothing disturbed failed:", err)
		}
		tr.check(t)
		expect(t, true, to.record(t, id).Away == nil && from.record(t, id).Away != nil)
	}
}

// TestAPISettleEndsATry settles before each of the mover's writes in turn. The tenant must stay where that says.
func TestAPISettleEndsATry(t *testing.T) {
	from, to := startStore(t), startStore(t)
	var left atomic.Int64
	var meanwhile func()
	source, target := pausingSides(t, from, to, &left, &meanwhile)
	outcomes := map[bool]bool{}
	for writes := int64(1); left.Load() <= 0; writes++ {
		id, moved := fmt.Sprint("tenant", writes), true
		tr := startTraffic(t, from.add(t, id, ampleQuota))
		left.Store(writes)
		meanwhile = func() {
			var err error
			moved, err = move.Move{ID: id, From: from.side(), To: to.side()}.Settle(t.Context())
			must(t, err)
			outcomes[moved] = true
		}
		_, _ = move.Move{ID: id, From: source, To: target}.Run(t.Context())
		tr.check(t)
		expect(t, moved, from.record(t, id).Away != nil)
	}
	expect(t, map[bool]bool{false: true, true: true}, outcomes)
}

// TestAPIMovedTenantIsSentOn has a name that leads to the new store's proxy from the move on, as a tenant's does.
func TestAPIMovedTenantIsSentOn(t *testing.T) {
	from, to := startStore(t), startStore(t)
	blue := from.add(t, "blue", ampleQuota)
	var address atomic.Pointer[string]
	address.Store(&from.replicas[0].address)
	byName, err := kubernetes.New(clientv3.Config{Endpoints: []string{"https://127.0.0.1:1"}, TLS: tlsAs(t, blue.user), Logger: zap.NewNop(),
		DialOptions: []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", *address.Load())
		})},
	})
	must(t, err)
	t.Cleanup(func() { _ = byName.Close() })
	must(t, blue.Close())
	tr := startTraffic(t, &client{byName, blue.user, blue.prefix})
	moveTenant(t, "blue", from, to)
	address.Store(&to.replicas[0].address)

	eventually(t, func() error {
		servers := &from.replicas[0].servers
		servers.mutex.Lock()
		defer servers.mutex.Unlock()
		if servers.byUser[blue.user] != nil {
			return errors.New("the tenant is still connected to its old store")
		}
		return nil
	})
	for _, r := range from.replicas {
		r.stop()
	}
	tr.check(t)
	expectRefusal(t, errorOf(proxyreport.Ask(t.Context(), byName.ActiveConnection())), codes.Unimplemented)
}
