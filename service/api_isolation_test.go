//go:build apiserver

package service

import (
	"errors"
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
		admit(t, store, tenant, id)
		m.put(t, etcd.Root(id)+"1/key")
	}
	return m, store
}

func admit(t *testing.T, store etcd.Store, tenant types.NamespacedName, id string) {
	t.Helper()
	must(t, errors.Join(store.Claim(t.Context(), tenant, id), store.Admit(t.Context(), id, etcd.Terms{Users: []int32{0}, Prefix: etcd.Root(id) + "1", Quota: 1})))
}

func errorOf[T any](_ T, err error) error { return err }

func TestAPIClaimWritesOnceAndRefusesAnothersID(t *testing.T) {
	m, store := startTwoTenants(t)
	before := m.revisions(t)
	admit(t, store, blue, "a")
	newcomer := types.NamespacedName{Namespace: "a", Name: "new"}
	expectFault(t, store.Claim(t.Context(), newcomer, "a"), v1alpha1.ReasonKeysMissing)
	expectFault(t, store.Claim(t.Context(), green, "a"), v1alpha1.ReasonKeysMissing)
	expectFault(t, store.Claim(t.Context(), green, "unused"), v1alpha1.ReasonKeysMissing)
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

func TestAPIStoreAnnouncesWhichHistoryIsOld(t *testing.T) {
	m, store := startStore(t)
	var last int64
	for range 3 {
		must(t, store.AnnounceCompaction(t.Context()))
		answer, err := m.root.Get(t.Context(), "compact_rev_key")
		must(t, err)
		expect(t, strconv.FormatInt(last, 10), string(answer.Kvs[0].Value))
		last = answer.Header.Revision
	}
}

func TestAPIRevokeKeepsDataAndRevisions(t *testing.T) {
	m, store := startTwoTenants(t)
	must(t, store.Raise(t.Context(), "a", "/a/1", 1<<50))
	before := m.contents(t)
	for range 2 {
		must(t, store.Revoke(t.Context(), blue))
	}
	expect(t, slices.DeleteFunc(slices.Clone(before), func(s string) bool { return s == "user a" }), m.contents(t))
	admit(t, store, blue, "a")
	mark, err := store.Mark(t.Context(), "a")
	must(t, err)
	expect(t, []any{before, true}, []any{m.contents(t), mark.Seen > 1<<50})
}

func TestAPIUsersOf020AreRemoved(t *testing.T) {
	m, store := startTwoTenants(t)
	ctx := t.Context()
	for _, name := range []string{etcd.User("a"), etcd.User("ab"), etcd.User("c"), "berth-probe", "someone"} {
		must(t, errors.Join(errorOf(m.root.RoleAdd(ctx, name)), errorOf(m.root.UserAddWithOptions(ctx, name, "", &clientv3.UserAddOptions{NoPassword: true}))))
	}
	users := func() []string {
		list, err := m.root.UserList(ctx)
		must(t, err)
		return list.Users
	}
	must(t, errors.Join(store.Revoke(ctx, blue), store.Admit(ctx, "ab", etcd.Terms{Users: []int32{1}, Prefix: "/ab/1"})))
	expect(t, []string{"berth-probe", etcd.User("c"), "root", "someone"}, users())
	must(t, store.RemoveDirectUsers(ctx))
	expect(t, []string{"root", "someone"}, users())
}

func TestAPICopyThatAMoveLeavesIsNeitherUsedNorKept(t *testing.T) {
	old, from := startTwoTenants(t)
	_, to := startStore(t)
	ctx := t.Context()
	must(t, errorOf(from.Move(ctx, "a", to)))
	for _, err := range []error{
		errorOf(from.Mark(ctx, "a")), from.Admit(ctx, "a", etcd.Terms{Prefix: "/a/1"}), from.Rewrite(ctx, "/a/1/", func(v []byte) []byte { return v }),
	} {
		expectFault(t, err, v1alpha1.ReasonMoving)
	}
	var values []string
	must(t, to.Rewrite(ctx, "/a/1/", func(value []byte) []byte { values = append(values, string(value)); return nil }))
	must(t, to.Snapshot(ctx, "/a/1", 0, func(_, value []byte, _ int64) error { values = append(values, string(value)); return nil }))
	expect(t, []string{"data", "data"}, values)

	asked := 0
	for range 2 {
		must(t, from.EraseCopies(ctx, func(string, bool) (bool, error) { asked++; return true, nil }))
	}
	expect(t, []any{1, append([]string{"/ab/1/key=data"}, granted("a/b-c", "ab")...)}, []any{asked, old.contents(t)})
}
