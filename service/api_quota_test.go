//go:build apiserver

package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/etcd"
)

func TestAPITallyFollowsEveryKindOfChange(t *testing.T) {
	m, store := startTwoTenants(t)
	tenant, tally := m.as(t, etcd.User("a")), etcd.Tally{}
	// catchUp measures until the tally has reached the tenant's last write, and compares it with a plain count.
	catchUp := func(what string) {
		must(t, errorOf(tenant.Put(t.Context(), "/a/mark", what)))
		all, err := m.root.Get(t.Context(), "/a/", clientv3.WithPrefix())
		must(t, err)
		var want int64
		for _, kv := range all.Kvs {
			if !strings.HasPrefix(string(kv.Key), "/a/2/") {
				want += int64(len(kv.Key) + len(kv.Value))
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for tries := 0; ctx.Err() == nil && tries < 3; tries++ {
			err = store.Measure(ctx, etcd.Scope{ID: "a", Kept: []string{"/a/2"}}, &tally, func() {
				if tally.Revision >= all.Header.Revision {
					cancel()
				}
			})
		}
		if diff := cmp.Diff(want, tally.Bytes); diff != "" {
			t.Errorf("after %s, ending with %v (-want +got):\n%s", what, err, diff)
		}
	}
	write := func(count, size int) {
		for i := range count {
			must(t, errorOf(tenant.Put(t.Context(), fmt.Sprintf("/a/1/%d/%03d", count, i), strings.Repeat("x", size))))
		}
	}

	m.put(t, "/a/2/replaced")
	m.put(t, "/a/20/stray")
	write(100, 10)
	write(20, 1<<20)
	catchUp("small values, and then a page too large to take")
	write(20, 1<<19)
	must(t, errorOf(m.as(t, etcd.User("ab")).Put(t.Context(), "/ab/1/more", "a neighbour's")))
	catchUp("a backlog of updates")
	must(t, errorOf(tenant.Delete(t.Context(), "/a/1/20/", clientv3.WithPrefix())))
	catchUp("many deletions in one revision")
	must(t, errorOf(m.root.Delete(t.Context(), "/a/2/replaced")))
	catchUp("the end of data that a restore had replaced")
	write(100, 99)
	last, err := tenant.Put(t.Context(), "/a/outside-its-generation", "counted")
	must(t, err)
	must(t, errorOf(m.root.Compact(t.Context(), last.Header.Revision)))
	catchUp("a compaction")
}

func TestAPIFollowTellsEachKeyButLeases(t *testing.T) {
	m, store := startTwoTenants(t)
	heard := make(chan string, 10)
	go func() { _ = store.Follow(t.Context(), "/a/1", func(key string) { heard <- key }) }()
	expect(t, "", <-heard)
	for _, key := range []string{"/a/1/leases/kube-system/x", "/a/10/minions/x", "/ab/1/minions/x", "/a/1/daemonsets/x"} {
		m.put(t, key)
	}
	expect(t, "daemonsets/x", <-heard)
	m.put(t, "/a/1/minions/x")
	expect(t, "minions/x", <-heard)
	must(t, errorOf(m.root.Delete(t.Context(), "/a/1/minions/x")))
	expect(t, "minions/x", <-heard)
}

func TestAPIReadOnlyTenantStillReads(t *testing.T) {
	m, store := startTwoTenants(t)
	tenant, neighbour := m.as(t, etcd.User("a")), m.as(t, etcd.User("ab"))
	denied := func() (answers []bool) {
		for _, err := range []error{
			errorOf(tenant.Get(t.Context(), "/a/1/key")), errorOf(tenant.Put(t.Context(), "/a/1/key", "more")), errorOf(neighbour.Put(t.Context(), "/ab/1/key", "more")),
		} {
			if answers = append(answers, err != nil); err != nil && !errors.Is(err, rpctypes.ErrPermissionDenied) {
				t.Fatal(err)
			}
		}
		return answers
	}
	for _, writable := range []bool{false, true} {
		must(t, errors.Join(store.SetWritable(t.Context(), "a", writable), store.Grant(t.Context(), blue, "a")))
		if diff := cmp.Diff([]bool{false, !writable, false}, denied()); diff != "" {
			t.Errorf("denied a read, a write and the neighbour's write (-want +got):\n%s", diff)
		}
	}
}

func TestAPIRewriteLosesNoConcurrentWrite(t *testing.T) {
	m, store := startTwoTenants(t)
	for _, name := range []string{"deleted", "rewritten", "updated"} {
		must(t, errorOf(m.root.Put(t.Context(), "/a/1/secrets/"+name, name)))
	}
	must(t, store.Rewrite(t.Context(), "/a/1/secrets/", func(value []byte) []byte {
		switch key := "/a/1/secrets/" + string(value); string(value) {
		case "deleted":
			must(t, errorOf(m.root.Delete(t.Context(), key)))
		case "updated":
			must(t, errorOf(m.root.Put(t.Context(), key, "the tenant's")))
		}
		return []byte("new")
	}))
	all, err := m.root.Get(t.Context(), "/a/", clientv3.WithPrefix())
	must(t, err)
	got := map[string]string{}
	for _, kv := range all.Kvs {
		got[string(kv.Key)] = string(kv.Value)
	}
	if diff := cmp.Diff(map[string]string{"/a/1/key": "data", "/a/1/secrets/rewritten": "new", "/a/1/secrets/updated": "the tenant's"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
