package meter

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/service/internal/store/etcd"
)

// changes is a simulated store. It adds each number to the tally, and fails on a zero.
type changes chan int64

func (changes) SetWritable(context.Context, string, bool) error { return nil }

func (c changes) Measure(ctx context.Context, _ etcd.Scope, tally *etcd.Tally, report func()) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case change := <-c:
			if change == 0 {
				return errors.New("simulated outage")
			}
			tally.Bytes, tally.Revision = tally.Bytes+change, tally.Revision+1
			report()
		}
	}
}

func TestOnlyARealChangeIsNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var news atomic.Int64
		tenant, store := types.NamespacedName{Name: "demo"}, make(changes)
		meters := New(t.Context(), func(types.NamespacedName) { news.Add(1) })
		if _, known := meters.Observe(tenant, store, etcd.Scope{ID: "id"}); known {
			t.Error("a size is known before any count")
		}
		var seen [][2]int64
		for _, change := range []int64{100, newsBytes - 1, 1, 0, -newsBytes} {
			store <- change
			time.Sleep(time.Minute)
			bytes, _ := meters.Observe(tenant, store, etcd.Scope{ID: "id"})
			seen = append(seen, [2]int64{bytes, news.Load()})
		}
		if diff := cmp.Diff([][2]int64{{100, 1}, {100, 1}, {100 + newsBytes, 2}, {100 + newsBytes, 2}, {100, 3}}, seen); diff != "" {
			t.Errorf("sizes and passes (-want +got):\n%s", diff)
		}
		meters.Forget(tenant)
		if _, known := meters.Observe(tenant, store, etcd.Scope{ID: "id"}); known {
			t.Error("a forgotten size is known")
		}
	})
}
