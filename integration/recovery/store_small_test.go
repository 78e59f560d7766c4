//go:build e2e

package recovery_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestSmallStore(t *testing.T) {
	const limit = 128 << 20
	s := startCaredStore(t, "256Mi")
	e2e.Must(t, e2e.Same(limit, s.Status.Limit.Value()))
	root, filler := s.dialMember(t, &s.readyPods(t)[0]), strings.Repeat("x", 100<<10)

	t.Run("a tenant that rewrites without pause is delayed, and no write of its neighbour fails", func(t *testing.T) {
		neighbour := e2e.Create(t, s.tenant.Namespace, "quiet", onStore(s.Name)).AwaitReady(t)
		quiet, busy := e2e.StartWriter(t, neighbour.Config(t), 0, 20*time.Millisecond), e2e.StartWriter(t, s.tenant.Config(t), len(filler), 0)
		s.tenant.AwaitCondition(t, "WithinShare=False/Throttled", "share of the store's room")
		time.Sleep(time.Minute)
		quiet.Finish(t)
		busy.Finish(t)
		status, err := etcdserverpb.NewMaintenanceClient(root.ActiveConnection()).Status(t.Context(), &etcdserverpb.StatusRequest{})
		e2e.Must(t, err)
		t.Logf("the file is %d MiB of %d", status.DbSize>>20, limit>>20)
		e2e.Must(t, errors.Join(e2e.Same(0, len(status.Errors)), e2e.Same(false, slices.Contains(s.events(t), "Warning StoreFull"))))
		delay := fmt.Sprintf(`berth_tenant_store_delay_seconds_total{namespace=%q,tenant="blue"} `, s.tenant.Namespace)
		page := e2e.OperatorPage(t, "/metrics")
		e2e.Must(t, errors.Join(e2e.Mentions(page, delay), e2e.Same(false, strings.Contains(page, delay+"0\n"))))
		neighbour.Delete(t)
	})

	t.Run("live data fills the store, and it recovers once that is deleted", func(t *testing.T) {
		var err error
		for i := 0; err == nil; i++ {
			_, err = root.Put(t.Context(), fmt.Sprint("ballast/", i), filler)
		}
		if !errors.Is(err, rpctypes.ErrNoSpace) {
			t.Fatal(err)
		}
		// The first alarm may still be cured by dropping history.
		s.await(t, "a full store", func(status v1alpha1.DataStoreStatus) error {
			_, _ = root.Put(t.Context(), "ballast/"+rand.String(8), strings.Repeat(filler, 10))
			return errors.Join(e2e.HasCondition(status.Conditions, "Ready=False/StoreFull"), e2e.HasCondition(status.Conditions, "Stalled=True/StoreFull"))
		})
		_, err = root.Delete(t.Context(), "ballast/", clientv3.WithPrefix())
		e2e.Must(t, err)
		s.await(t, "room", func(status v1alpha1.DataStoreStatus) error {
			return errors.Join(e2e.HasCondition(status.Conditions, "SpaceAvailable=True/Available"),
				e2e.HasCondition(status.Conditions, "Ready=True/Available"), e2e.Same(true, status.Size.Value() < limit/10))
		})
		e2e.Eventually(t, "a write", func() error { return e2e.Write(t, s.tenant.Config(t), "after-"+rand.String(8), "full") })
	})
}
