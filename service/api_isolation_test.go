//go:build apiserver

package service

import (
	"context"
	"slices"
	"strconv"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/etcd"
)

// Joined with a dash, the two names would be one; and the ID "a" begins the ID "ab".
var blue, green = types.NamespacedName{Namespace: "a-b", Name: "c"}, types.NamespacedName{Namespace: "a", Name: "b-c"}

func startTwoTenants(t *testing.T) (*member, etcd.Store) {
	t.Helper()
	m, store := startStore(t)
	for id, tenant := range map[string]types.NamespacedName{"a": blue, "ab": green} {
		must(t, store.Grant(t.Context(), tenant, id))
		_, err := m.as(t, etcd.User(id)).Put(t.Context(), etcd.Root(id)+"1/key", "data")
		must(t, err)
	}
	return m, store
}

func errorOf[T any](_ T, err error) error { return err }

func TestAPIGrantWritesOnceAndRefusesAnothersID(t *testing.T) {
	m, store := startTwoTenants(t)
	before := m.revisions(t)
	must(t, store.Grant(t.Context(), blue, "a"))
	newcomer := types.NamespacedName{Namespace: "a", Name: "new"}
	expectFault(t, store.Grant(t.Context(), newcomer, "a"), v1alpha1.ReasonKeysMissing)
	expectFault(t, store.Grant(t.Context(), green, "a"), v1alpha1.ReasonKeysMissing)
	expectFault(t, store.Grant(t.Context(), green, "unused"), v1alpha1.ReasonKeysMissing)
	must(t, store.Erase(t.Context(), newcomer))
	expect(t, before, m.revisions(t))

	for tenant, want := range map[types.NamespacedName]string{blue: "a", green: "ab", newcomer: ""} {
		id, err := store.Find(t.Context(), tenant)
		must(t, err)
		hasData, err := store.HasData(t.Context(), id)
		must(t, err)
		expect(t, []any{want, want != ""}, []any{id, hasData})
	}
}

func TestAPITenantReachesOnlyItsPrefix(t *testing.T) {
	m, _ := startTwoTenants(t)
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	tenant, before := m.as(t, etcd.User("a")), m.contents(t)
	watch := func(key string) error {
		first := <-tenant.Watch(ctx, key, clientv3.WithPrefix(), clientv3.WithRev(1))
		return first.Err()
	}
	must(t, errorOf(tenant.Get(ctx, "/a/", clientv3.WithPrefix())))
	must(t, watch("/a/"))

	for name, err := range map[string]error{
		"read":               errorOf(tenant.Get(ctx, "/ab/1/key")),
		"read a wider range": errorOf(tenant.Get(ctx, "/a", clientv3.WithPrefix())),
		"write":              errorOf(tenant.Put(ctx, "/ab/1/key", "changed")),
		"delete":             errorOf(tenant.Delete(ctx, "/ab/", clientv3.WithPrefix())),
		"write in a Txn":     errorOf(tenant.Txn(ctx).Then(clientv3.OpPut("/ab/1/key", "changed")).Commit()),
		"watch":              watch("/ab/"),
		"read the records":   errorOf(tenant.Get(ctx, "berth/", clientv3.WithPrefix())),
		"write a record":     errorOf(tenant.Put(ctx, "berth/v1/tenants/a-b/c", "ab")),
		"compact":            errorOf(tenant.Compact(ctx, 2)),
		"announce one":       errorOf(tenant.Put(ctx, "compact_rev_key", "2")),
		"list users":         errorOf(tenant.UserList(ctx)),
	} {
		if err := refusal(err, "permission denied"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	expect(t, before, m.contents(t))
}

func TestAPITenantReadsWhichHistoryIsOld(t *testing.T) {
	m, store := startTwoTenants(t)
	ctx, tenant := t.Context(), m.as(t, etcd.User("a"))
	// The right to read that key must not pass for the one that a quota leaves.
	must(t, store.SetWritable(ctx, "a", false))
	must(t, refusal(errorOf(tenant.Put(ctx, "/a/1/key", "changed")), "permission denied"))
	var last int64
	for range 3 {
		must(t, store.AnnounceCompaction(ctx))
		answer, err := tenant.Get(ctx, "compact_rev_key")
		must(t, err)
		expect(t, strconv.FormatInt(last, 10), string(answer.Kvs[0].Value))
		last = answer.Header.Revision
	}
}

func TestAPIRevokeKeepsDataForALaterGrant(t *testing.T) {
	m, store := startTwoTenants(t)
	tenant, before := m.as(t, etcd.User("a")), m.contents(t)
	for range 2 {
		must(t, store.Revoke(t.Context(), blue))
	}
	must(t, refusal(errorOf(tenant.Get(t.Context(), "/a/1/key")), "permission denied"))
	expect(t, slices.DeleteFunc(slices.Clone(before), func(s string) bool { return s == "user a" || s == "role a" }), m.contents(t))

	must(t, store.Grant(t.Context(), blue, "a"))
	must(t, errorOf(tenant.Get(t.Context(), "/a/1/key")))
	expect(t, before, m.contents(t))
}

func TestAPIHalfDoneWorkInAStoreIsFinished(t *testing.T) {
	m, store := startStore(t)
	must(t, store.Grant(t.Context(), green, "ab"))
	m.put(t, "/ab/1/key")
	onlyGreen := m.contents(t)

	ctx, user := t.Context(), etcd.User("a")
	grant := []func() error{
		func() error {
			return errorOf(m.root.Txn(ctx).Then(clientv3.OpPut("berth/v1/ids/a", "a-b/c"), clientv3.OpPut("berth/v1/tenants/a-b/c", "a")).Commit())
		},
		func() error { return errorOf(m.root.RoleAdd(ctx, user)) },
		func() error {
			return errorOf(m.root.RoleGrantPermission(ctx, user, "/a/", "/a0", clientv3.PermissionType(clientv3.PermReadWrite)))
		},
		func() error {
			return errorOf(m.root.UserAddWithOptions(ctx, user, "", &clientv3.UserAddOptions{NoPassword: true}))
		},
	}
	erase := []func() error{
		func() error { return errorOf(m.root.UserDelete(ctx, user)) },
		func() error { return errorOf(m.root.RoleDelete(ctx, user)) },
		func() error { return errorOf(m.root.Delete(ctx, "/a/", clientv3.WithPrefix())) },
	}
	tenant := m.as(t, user)
	for done := range len(grant) + 1 {
		for _, write := range grant[:done] {
			must(t, write())
		}
		must(t, store.Grant(ctx, blue, "a"))
		expect(t, slices.Sorted(slices.Values(slices.Concat(onlyGreen, granted("a-b/c", "a")))), m.contents(t))
		must(t, errorOf(tenant.Put(ctx, "/a/1/key", "data")))

		for _, write := range erase[:min(done, len(erase))] {
			must(t, write())
		}
		must(t, store.Erase(ctx, blue))
		expect(t, onlyGreen, m.contents(t))
	}
}
