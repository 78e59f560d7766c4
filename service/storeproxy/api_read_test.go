//go:build apiserver

package storeproxy

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/proto"
)

func TestAPIListsAreTheStoresOwn(t *testing.T) {
	temporary := t.TempDir()
	store, ctx := startStore(t), t.Context()
	t.Setenv("TMPDIR", temporary)
	blue := store.add(t, "blue", ampleQuota)
	var middle int64
	for i := range 400 {
		// The large values follow small ones, so that a page is too large at first.
		size := 10
		if i >= 300 && i < 320 {
			size = 1 << 20
		}
		if revision := blue.mustPut(t, fmt.Sprintf("k/%03d", i), bytes.Repeat([]byte{byte(i)}, size), 0); i == 310 {
			middle = revision
		}
	}
	for name, options := range map[string][]clientv3.OpOption{
		"all": nil, "one": {clientv3.WithLimit(1)}, "a page": {clientv3.WithLimit(305)}, "just all": {clientv3.WithLimit(400)},
		"earlier": {clientv3.WithRev(middle)}, "keys": {clientv3.WithKeysOnly()}, "count": {clientv3.WithCountOnly()},
	} {
		want, err := store.admin.Get(ctx, blue.prefix, append(options, clientv3.WithPrefix())...)
		must(t, err)
		got, err := blue.KV.Get(ctx, blue.prefix, append(options, clientv3.WithPrefix())...)
		must(t, err)
		if want.Header = (&pb.ResponseHeader{Revision: want.Header.Revision}); !proto.Equal((*pb.RangeResponse)(want), (*pb.RangeResponse)(got)) {
			t.Errorf("%s: got %d of %d keys, more: %v; want %d of %d, more: %v", name, len(got.Kvs), got.Count, got.More, len(want.Kvs), want.Count, want.More)
		}
	}

	// Lists that their client gives up on leave nothing behind.
	for i := range 3 * maxLists {
		short, cancel := context.WithTimeout(ctx, time.Duration(i)*20*time.Millisecond)
		_, _ = blue.KV.Get(short, blue.prefix, clientv3.WithPrefix())
		cancel()
	}
	eventually(t, func() error {
		runtime.GC()
		for _, r := range store.replicas {
			if open := len(r.directory.cached("blue").lists); open > 0 {
				return fmt.Errorf("%d lists are still kept", open)
			}
		}
		return nil
	})
	files, err := os.ReadDir(temporary)
	must(t, err)
	expect(t, 0, len(files))
}
