//go:build e2e

package recovery_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestSmallStore(t *testing.T) {
	const limit, rewrites = 128 << 20, 3000
	s := startCaredStore(t, "256Mi")
	e2e.Must(t, e2e.Same(limit, s.Status.Limit.Value()))
	root, filler := s.dialMember(t, &s.readyPods(t)[0]), strings.Repeat("x", 100<<10)

	t.Run("one ConfigMap is rewritten past twice the limit", func(t *testing.T) {
		configMaps := e2e.Client(t, s.tenant.Config(t)).CoreV1().ConfigMaps("default")
		busy := &corev1.ConfigMap{ObjectMeta: e2e.Named("default", "busy")}
		_, err := configMaps.Create(t.Context(), busy, metav1.CreateOptions{})
		e2e.Must(t, err)
		var largest int64
		for i := range rewrites {
			busy.Data = map[string]string{"count": fmt.Sprint(i), "filler": filler}
			_, err := configMaps.Update(t.Context(), busy, metav1.UpdateOptions{})
			e2e.Must(t, err)
			status, err := etcdserverpb.NewMaintenanceClient(root.ActiveConnection()).Status(t.Context(), &etcdserverpb.StatusRequest{})
			e2e.Must(t, err)
			e2e.Must(t, e2e.Same(0, len(status.Errors)))
			largest = max(largest, status.DbSize)
		}
		t.Logf("the file was at most %d MiB of %d", largest>>20, limit>>20)
		e2e.Must(t, e2e.Same(true, largest < limit))
		events := s.events(t)
		if !slices.Contains(events, "Warning SpaceLow") || slices.Contains(events, "Warning StoreFull") {
			t.Errorf("want a warning and no alarm, got the events %q", events)
		}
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
