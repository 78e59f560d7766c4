//go:build apiserver

package service

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/etcd"
)

const firstRevision int64 = 1_800_000_000_000_000

func seededDir(t *testing.T, revision int64) string {
	t.Helper()
	dir, command := t.TempDir(), NewSeedCommand()
	command.SetOut(io.Discard)
	command.SetArgs([]string{"--data-dir", filepath.Join(dir, "data"), "--revision", fmt.Sprint(revision)})
	must(t, command.Execute())
	return dir
}

func (m *member) administer(t *testing.T) etcd.Store {
	t.Helper()
	store, err := m.open(t, m.keys)
	must(t, err)
	eventually(t, func() error { return store.EnableAuth(t.Context()) })
	return store
}

func TestAPIStoreWithOlderKeysHasNoOrigin(t *testing.T) {
	m := startEtcd(t)
	m.put(t, "older")
	origin, err := m.administer(t).Origin(t.Context())
	must(t, err)
	expect(t, 1, origin)
}

func TestAPISeededStoreTakesMembers(t *testing.T) {
	ctx, peer := t.Context(), "http://"+freeAddress(t)
	first := launchEtcd(t, newAuthority(t), seededDir(t, firstRevision), peer)
	store := first.administer(t)
	origin, err := store.Origin(ctx)
	must(t, err)
	expect(t, firstRevision, origin)
	first.put(t, "data")

	join := func(revision int64) (etcd.Member, etcd.Report) {
		own := "http://" + freeAddress(t)
		for range 2 {
			eventually(t, func() error { return store.AddLearner(ctx, first.url, own) })
		}
		members, err := store.Members(ctx, first.url)
		must(t, err)
		expect(t, 2, len(members))
		added := members[slices.IndexFunc(members, func(m etcd.Member) bool { return m.Learner && m.PeerURL == own })]
		expectFault(t, store.Promote(ctx, first.url, added.ID), v1alpha1.ReasonPending, "in sync with leader")

		learner := launchEtcd(t, first.keys, seededDir(t, revision), own,
			"--name=second", "--initial-cluster-state=existing", "--initial-cluster=default="+peer+",second="+own)
		var report etcd.Report
		eventually(t, func() (err error) {
			if report, err = store.Inspect(ctx, learner.url); err == nil && report.Revision < revision+2 {
				err = errors.New("the learner is behind")
			}
			return err
		})
		return added, report
	}

	// A member that replays the log from another revision tells so.
	diverged, report := join(500)
	expect(t, 500, report.Origin)
	for range 2 {
		must(t, store.RemoveMember(ctx, first.url, diverged.ID))
	}

	second, report := join(firstRevision)
	expect(t, [2]int64{firstRevision, firstRevision + 2}, [2]int64{report.Origin, report.Revision})
	expect(t, false, report.Leader)
	for range 2 {
		eventually(t, func() error { return store.Promote(ctx, first.url, second.ID) })
	}
	members, err := store.Members(ctx, first.url)
	must(t, err)
	expect(t, true, slices.Contains(members, etcd.Member{ID: second.ID, PeerURL: second.PeerURL}))
}

func TestAPIFullStoreIsReclaimed(t *testing.T) {
	const limit = 4 << 20
	ctx := t.Context()
	m := launchEtcd(t, newAuthority(t), t.TempDir(), "http://"+freeAddress(t), fmt.Sprint("--quota-backend-bytes=", limit))
	store := m.administer(t)
	_, err := store.Check(ctx)
	must(t, err)
	for err == nil {
		_, err = m.root.Put(ctx, "busy", strings.Repeat("x", 100<<10))
	}
	must(t, refusal(err, "database space exceeded"))
	_, err = store.Check(ctx)
	expectFault(t, err, v1alpha1.ReasonStoreFull, "size limit")

	report, err := store.Inspect(ctx, m.url)
	must(t, err)
	expect(t, [3]any{true, true, int64(limit)}, [3]any{report.Full, report.Leader, report.Limit})
	for range 2 {
		must(t, errors.Join(store.Compact(ctx, report.Revision, true), store.Defragment(ctx, m.url), store.Disarm(ctx)))
	}
	report, err = store.Inspect(ctx, m.url)
	must(t, err)
	expect(t, [2]bool{false, true}, [2]bool{report.Full, report.Size < limit/10})
	m.put(t, "after")
}

func TestAPICompactionSparesARunningSnapshot(t *testing.T) {
	ctx := t.Context()
	m, store := startStore(t)
	m.put(t, "/tenant/key")
	mark, err := store.Mark(ctx, "tenant")
	must(t, err)
	m.put(t, "/tenant/key")
	m.put(t, "/tenant/key")
	readable := func(revision int64) bool {
		_, err := m.root.Get(ctx, "/tenant/key", clientv3.WithRev(revision))
		return err == nil
	}
	must(t, store.Snapshot(ctx, "/tenant", mark.Revision, func(_, _ []byte, _ int64) error {
		must(t, store.Compact(ctx, mark.Revision+1, false))
		expect(t, true, readable(mark.Revision))
		must(t, store.Compact(ctx, mark.Revision+1, true))
		expect(t, false, readable(mark.Revision))
		return nil
	}))
	must(t, store.Compact(ctx, mark.Revision+2, false))
	expect(t, false, readable(mark.Revision+1))
}
