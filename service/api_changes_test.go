//go:build apiserver

package service

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	clientv3 "go.etcd.io/etcd/client/v3"
)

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
