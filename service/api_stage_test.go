//go:build apiserver

package service

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/etcd"
)

var stagedTenant = types.NamespacedName{Namespace: "team", Name: "blue"}

func TestAPIStageTakesManyAndLargeKeys(t *testing.T) {
	m, store := startStore(t)
	must(t, store.Claim(t.Context(), stagedTenant, "id"))
	m.put(t, "/id/2/left-by-an-earlier-try")
	must(t, store.Stage(t.Context(), "id", "/id/2", func(put etcd.Put) (err error) {
		for n := range 1000 {
			err = errors.Join(err, put(fmt.Appendf(nil, "/events/%03d", n), nil, int64(1+n*7)))
			if n%250 == 0 {
				err = errors.Join(err, put(fmt.Appendf(nil, "/large/%d", n), make([]byte, 1400<<10), 0))
				// This changes the store's auth revision.
				err = errors.Join(err, errorOf(m.root.RoleAdd(t.Context(), fmt.Sprint("other", n))))
			}
		}
		return err
	}))

	keys, err := m.root.Get(t.Context(), "/id/2/", clientv3.WithPrefix(), clientv3.WithKeysOnly())
	must(t, err)
	expect(t, 1004, len(keys.Kvs))
	granted := map[int64]int64{}
	for n, pair := range keys.Kvs[:1000] {
		if granted[pair.Lease] == 0 {
			lease, err := m.root.TimeToLive(t.Context(), clientv3.LeaseID(pair.Lease))
			must(t, err)
			granted[pair.Lease] = lease.GrantedTTL
		}
		if asked, got := int64(1+n*7), granted[pair.Lease]; got < asked || got > max(asked+asked/4, 64) {
			t.Fatalf("%s has a lease of %d s in place of %d", pair.Key, got, asked)
		}
	}
	expect(t, true, len(granted) <= 30)
	expect(t, int64(0), keys.Kvs[1000].Lease)
}

func TestAPIStageOutlivesItsLeases(t *testing.T) {
	m, store := startStore(t)
	must(t, store.Claim(t.Context(), stagedTenant, "id"))
	must(t, store.Stage(t.Context(), "id", "/id/2", func(put etcd.Put) error {
		// Each value fills a request, so the second one sends the first.
		must(t, errors.Join(put([]byte("/a"), make([]byte, 1<<20), 1), put([]byte("/b"), make([]byte, 1<<20), 1)))
		leases, err := m.root.Leases(t.Context())
		must(t, err)
		_, err = m.root.Revoke(t.Context(), leases.Leases[0].ID)
		return err
	}))
	keys, err := m.root.Get(t.Context(), "/id/2/", clientv3.WithPrefix(), clientv3.WithKeysOnly())
	must(t, err)
	expect(t, "/id/2/b", string(keys.Kvs[0].Key))
}

func TestAPIStageLeavesNothingBehindAnErasedTenant(t *testing.T) {
	m, store := startStore(t)
	must(t, store.Claim(t.Context(), stagedTenant, "id"))
	err := store.Stage(t.Context(), "id", "/id/2", func(put etcd.Put) error {
		return errors.Join(put([]byte("/a"), make([]byte, 1<<20), 0), put([]byte("/b"), nil, 0), store.Erase(t.Context(), stagedTenant))
	})
	expectFault(t, err, v1alpha1.ReasonTenantNotFound)
	expect(t, nil, m.contents(t))
}

func TestAPIGenerationsAreListedAndDroppedApart(t *testing.T) {
	m, store := startStore(t)
	for _, key := range []string{"/i/2/a", "/id/1/a", "/id/2", "/id/2/a", "/id/20/a", "/id/3/a", "/id/30/a", "/id0/1/a"} {
		m.put(t, key)
	}
	before := m.contents(t)
	must(t, store.Drop(t.Context(), "/id/3"))
	expect(t, slices.DeleteFunc(before, func(line string) bool { return line == "/id/3/a=data" }), m.contents(t))
	generations, err := store.Generations(t.Context(), "id")
	must(t, err)
	expect(t, []string{"/id/1", "/id/2", "/id/20", "/id/30"}, generations)
}
