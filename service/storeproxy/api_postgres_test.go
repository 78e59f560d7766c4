//go:build apiserver

package storeproxy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"

	"berth.dev/berth/internal/postgrestest"
)

func TestAPIPostgresConnectionsAreBounded(t *testing.T) {
	store := startPostgres(t, postgrestest.Start(t, "127.0.0.1", "fsync=off"))
	blue := store.add(t, "blue", ampleQuota)
	var writers sync.WaitGroup
	var peak atomic.Int64
	for writer := range 100 {
		writers.Go(func() {
			var revision int64
			for range 10 {
				revision = blue.mustPut(t, fmt.Sprint("configmaps/", writer), nil, revision)
				blue.contents(t)
			}
			if writer%20 == 0 {
				open, err := postgrestest.Query(t.Context(), store.url, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'berth'")
				must(t, err)
				peak.Store(max(peak.Load(), open))
			}
		})
	}
	writers.Wait()
	// The two replicas and the test's administrator have eight each.
	if t.Log(peak.Load(), "connections"); peak.Load() == 0 || peak.Load() > 3*8 {
		t.Fail()
	}
}

func TestAPIPostgresDropsHistoryAndExpiredKeys(t *testing.T) {
	store := startPostgres(t, postgrestest.Start(t, "127.0.0.1", "fsync=off"))
	blue := store.add(t, "blue", ampleQuota)
	blue.putWithTTL(t, "events/a", 1)
	var revision int64
	for range 2500 {
		revision = blue.mustPut(t, "configmaps/a", []byte("x"), revision)
	}
	want := map[string]string{"configmaps/a": fmt.Sprint(revision, " x")}
	eventually(t, func() error {
		if got := blue.contents(t); !maps.Equal(want, got) {
			return fmt.Errorf("the tenant has %v", got)
		}
		return nil
	})
	must(t, errorOf(store.admin.Compact(t.Context(), math.MaxInt64)))
	rows, err := postgrestest.Query(t.Context(), store.url, "SELECT count(*) FROM kine WHERE name LIKE '/blue/1/configmaps/%'")
	must(t, err)
	expect(t, 1, rows)
	expect(t, want, blue.contents(t))
	expect(t, true, errors.Is(errorOf(blue.KV.Get(t.Context(), blue.prefix+"configmaps/a", clientv3.WithRev(revision-1))), rpctypes.ErrCompacted))
	blue.mustPut(t, "configmaps/a", nil, revision)
}

func TestAPIPostgresThatCrashesLosesNoWriteOrEvent(t *testing.T) {
	server := postgrestest.Start(t, "127.0.0.1")
	blue := startPostgres(t, server).add(t, "blue", ampleQuota)
	first := blue.mustPut(t, "a", []byte("first"), 0)
	events := blue.Watch(t.Context(), blue.prefix, clientv3.WithPrefix(), clientv3.WithRev(first))
	expect(t, first, (<-events).Events[0].Kv.ModRevision)
	server.Stop()
	expectRefusal(t, errorOf(blue.put(t.Context(), "b", nil, 0)), codes.Unavailable, "database does not answer")
	server.Run()
	var second int64
	eventually(t, func() (err error) {
		second, err = blue.put(t.Context(), "a", []byte("second"), first)
		return err
	})
	expect(t, second, (<-events).Events[0].Kv.ModRevision)
}
