//go:build apiserver

package storeproxy

import (
	"context"
	"fmt"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"google.golang.org/grpc/codes"

	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
	"berth.dev/berth/service/internal/store/storekey"
)

func errorOf[T any](_ T, err error) error { return err }

func TestAPITenantReachesOnlyItsPrefix(t *testing.T) {
	store, ctx := startStore(t), t.Context()
	blue, green := store.add(t, "blue", ampleQuota), store.add(t, "green", ampleQuota)
	revision := green.mustPut(t, "secret", []byte("green's"), 0)
	own, other := blue.prefix+"own", green.prefix+"secret"
	absent := clientv3.Compare(clientv3.ModRevision(own), "=", 0)

	for _, keys := range [][2]string{
		{other}, {proxyrecord.KeyPrefix + "blue"}, {"/blue/2/kept"}, {"/blue/1"}, {"/blue/10/x"},
		{blue.prefix, "\x00"}, {blue.prefix, "/green/2"}, {blue.prefix, "/blue/10\x00"}, {"\x00", blue.prefix + "z"}, {etcd.CompactionKey, "d"},
	} {
		expectRefusal(t, errorOf(blue.KV.Get(ctx, keys[0], clientv3.WithRange(keys[1]))), codes.PermissionDenied, "outside")
		expectRefusal(t, errorOf(blue.KV.Get(ctx, keys[0], clientv3.WithRange(keys[1]), clientv3.WithCountOnly())), codes.PermissionDenied, "outside")
		response := <-blue.Watch(ctx, keys[0], clientv3.WithRange(keys[1]), clientv3.WithRev(1))
		expectRefusal(t, response.Err(), codes.PermissionDenied, "outside")
	}
	for _, key := range []string{other, etcd.CompactionKey, proxyrecord.KeyPrefix + "blue"} {
		expectRefusal(t, errorOf(blue.OptimisticPut(ctx, key, nil, revision, kubernetes.PutOptions{GetOnFailure: true})), codes.PermissionDenied)
		expectRefusal(t, errorOf(blue.OptimisticDelete(ctx, key, revision, kubernetes.DeleteOptions{})), codes.PermissionDenied)
	}
	for _, err := range []error{
		errorOf(blue.Txn(ctx).If(absent).Then(clientv3.OpPut(other, "")).Commit()),
		errorOf(blue.Txn(ctx).If(absent).Then(clientv3.OpDelete(own, clientv3.WithFromKey())).Commit()),
		errorOf(blue.Txn(ctx).If(absent).Then(clientv3.OpPut(own, "")).Else(clientv3.OpGet(other)).Commit()),
		errorOf(blue.Txn(ctx).If(absent.WithRange("\x00")).Then(clientv3.OpPut(own, "")).Commit()),
		errorOf(blue.Txn(ctx).If(absent).Then(clientv3.OpTxn(nil, []clientv3.Op{clientv3.OpGet(other)}, nil)).Commit()),
		errorOf(blue.Put(ctx, own, "")),
		errorOf(blue.Delete(ctx, own)),
		errorOf(blue.Compact(ctx, revision)),
		errorOf(blue.Revoke(ctx, 1)),
		errorOf(blue.Leases(ctx)),
		errorOf(blue.MemberList(ctx)),
		errorOf(blue.AuthDisable(ctx)),
	} {
		expectRefusal(t, err, codes.Unimplemented)
	}
	expectRefusal(t, errorOf(blue.put(ctx, "own", proxyrecord.Copy(&mvccpb.KeyValue{ModRevision: 7}), 0)), codes.InvalidArgument)

	// Only another proxy may say for whom it calls.
	posing := caller{User: etcd.User("green")}.forwarded(ctx, 0)
	expectRefusal(t, errorOf(blue.KV.Get(posing, other)), codes.PermissionDenied)
	expect(t, map[string]string{}, blue.contents(t))
	expect(t, map[string]string{"secret": fmt.Sprint(revision, " green's")}, green.contents(t))
}

func TestAPIOnlyRecordedUsersAreServed(t *testing.T) {
	store, ctx := startStore(t), t.Context()
	first := store.add(t, "blue", ampleQuota)
	for _, user := range []string{"root", storekey.ProxyUser, etcd.User("green"), etcd.NumberedUser("blue", 1)} {
		expectRefusal(t, errorOf(connect(t, user, store.replicas...).KV.Get(ctx, first.prefix)), codes.PermissionDenied)
	}
	events := first.Watch(ctx, first.prefix, clientv3.WithPrefix(), clientv3.WithCreatedNotify())
	<-events

	store.edit(t, "blue", func(r *proxyrecord.Record) { r.Users = append(r.Users, etcd.NumberedUser("blue", 1)) })
	second := connect(t, etcd.NumberedUser("blue", 1), store.replicas...)
	revision := second.mustPut(t, "a", nil, 0)
	for response := range events {
		if must(t, response.Err()); len(response.Events) > 0 {
			expect(t, revision, response.Events[0].Kv.ModRevision)
			break
		}
	}

	store.edit(t, "blue", func(r *proxyrecord.Record) { r.Users = r.Users[1:] })
	expectRefusal(t, errorOf(first.put(ctx, "b", nil, 0)), codes.PermissionDenied)
	expectRefusal(t, errorOf(first.KV.Get(ctx, first.prefix+"a")), codes.PermissionDenied)
	var last clientv3.WatchResponse
	for last = range events {
		expect(t, 0, len(last.Events))
	}
	expectRefusal(t, last.Err(), codes.PermissionDenied)

	must(t, errorOf(store.admin.Delete(ctx, proxyrecord.KeyPrefix+"blue")))
	expectRefusal(t, errorOf(second.put(ctx, "b", nil, 0)), codes.PermissionDenied)
}

func TestAPILeasesAreTheTenantsOwn(t *testing.T) {
	store, ctx := startStore(t), t.Context()
	blue, green := store.add(t, "blue", ampleQuota), store.add(t, "green", ampleQuota)
	for range 200 {
		must(t, errorOf(blue.Grant(ctx, 3600)))
	}
	for i := range 50 {
		blue.putWithTTL(t, fmt.Sprint("event-", i), 3600)
	}
	leases, err := store.admin.Leases(ctx)
	must(t, err)
	if count := len(leases.Leases); count < 1 || count > 10 {
		t.Errorf("the store has %d leases", count)
	}
	refused := errorOf(green.OptimisticPut(ctx, green.prefix+"a", nil, 0, kubernetes.PutOptions{LeaseID: leases.Leases[0].ID}))
	expectRefusal(t, refused, codes.InvalidArgument, "no lease of this tenant")
}

func TestAPIWatchesAreLimited(t *testing.T) {
	store := startStore(t)
	blue := store.add(t, "blue", ampleQuota)
	blue.contents(t)
	one := connect(t, etcd.User("blue"), store.replicas[0])
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := keyrange.Open(ctx, one.ActiveConnection())
	must(t, err)
	go func() {
		for stream.Send(keyrange.Create(&pb.WatchCreateRequest{Key: []byte(blue.prefix)})) == nil {
			continue
		}
	}()
	for err == nil {
		_, err = stream.Recv()
	}
	expectRefusal(t, err, codes.ResourceExhausted, "20000 watches")
	expect(t, int64(0), store.replicas[0].directory.cached("blue").watches.Load())
}
