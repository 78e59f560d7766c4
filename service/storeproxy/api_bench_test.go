//go:build apiserver

package storeproxy

import (
	"context"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"berth.dev/berth/service/internal/store/move"
)

// benchStore writes to its disk, and has its proxies in processes of their own.
func benchStore(b *testing.B, replicas int) (store *testStore, first *process) {
	store = startEtcd(b, "unsafe-no-fsync=false", "heartbeat-interval=100", "election-timeout=1000", "quota-backend-bytes=4294967296")
	for range replicas {
		first = startProcess(b, store, freeAddress(b))
		store.replicas = slices.Insert(store.replicas, 0, first.replica)
	}
	return store, first
}

// report fails the benchmark if a figure is outside its target.
func report(b *testing.B, value float64, unit string, least, most float64) {
	if b.ReportMetric(value, unit); value < least || value > most {
		b.Errorf("%.3g %s misses the target, which is from %g to %g", value, unit, least, most)
	}
}

// flatOut has so many workers call work until stop is called, which returns the number of calls.
func flatOut(b *testing.B, workers int, work func(ctx context.Context, worker int) error) (stop func() int64) {
	ctx, cancel := context.WithCancel(b.Context())
	var running sync.WaitGroup
	var calls atomic.Int64
	for worker := range workers {
		running.Go(func() {
			for err := work(ctx, worker); ctx.Err() == nil; err = work(ctx, worker) {
				if calls.Add(1); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	return func() int64 {
		cancel()
		running.Wait()
		return calls.Load()
	}
}

// BenchmarkThroughput takes turns between two real API servers, each on a store of its own, every second. 16 clients create ConfigMaps of 1 kB.
func BenchmarkThroughput(b *testing.B) {
	direct, _ := benchStore(b, 0)
	proxied, first := benchStore(b, 2)
	proxied.add(b, "blue", ampleQuota)
	var servers []typedcorev1.ConfigMapInterface
	for _, endpoint := range []string{direct.secureURL, "https://" + first.address} {
		servers = append(servers, startAPIServer(b, "blue", endpoint).CoreV1().ConfigMaps("default"))
	}
	var writes [2]int64
	for b.Loop() {
		for turn := range 10 {
			stop := flatOut(b, 16, func(ctx context.Context, _ int) error {
				object := configMap("", 1000)
				object.GenerateName = "bench-"
				return errorOf(servers[turn%2].Create(ctx, object, metav1.CreateOptions{}))
			})
			time.Sleep(time.Second)
			writes[turn%2] += stop()
		}
	}
	b.Logf("%d writes a second over the direct connection", writes[0]/5/int64(b.N))
	report(b, float64(writes[1])/float64(writes[0]), "of-direct", 0.85, math.Inf(1))
}

// BenchmarkNeighbour times a quiet tenant's writes at the proxy, alone and beside 16 writers of another. The clients are simulated.
func BenchmarkNeighbour(b *testing.B) {
	for _, size := range []int{1000, 900_000} {
		b.Run(fmt.Sprint(size, "B"), func(b *testing.B) {
			store, first := benchStore(b, 2)
			quiet, busy := store.add(b, "quiet", ampleQuota), connect(b, store.add(b, "busy", ampleQuota).user, first.replica)
			var revision, busyWrites int64
			sample := func(times []time.Duration) []time.Duration {
				for range 200 {
					time.Sleep(20 * time.Millisecond)
					start := time.Now()
					revision = quiet.mustPut(b, "configmaps/a", make([]byte, 1000), revision)
					times = append(times, time.Since(start))
				}
				return times
			}
			var alone, beside []time.Duration
			for round := 0; b.Loop(); round++ {
				alone = sample(alone)
				var revisions [16]int64
				stop := flatOut(b, len(revisions), func(ctx context.Context, worker int) (err error) {
					revisions[worker], err = busy.put(ctx, fmt.Sprint("configmaps/", round, "-", worker), make([]byte, size), revisions[worker])
					return err
				})
				beside = sample(beside)
				busyWrites += stop()
			}
			p99 := func(times []time.Duration) float64 {
				return slices.Sorted(slices.Values(times))[len(times)*99/100].Seconds() * 1000
			}
			b.Logf("p99 is %.1f ms alone, and %.1f ms beside %d writes", p99(alone), p99(beside), busyWrites)
			report(b, p99(beside)/p99(alone), "of-alone", 0, 2)
		})
	}
}

// ownMemory is the process's anonymous memory in MiB, which the kernel cannot take back.
func (p *process) ownMemory(b *testing.B) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	must(b, err)
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(b, err)
	return kib / 1024
}

// BenchmarkWatchMemory gives one of two replicas its half of the watches of 100 simulated tenants, which have 60 each.
// A real API server opens a connection for each watch.
func BenchmarkWatchMemory(b *testing.B) {
	for _, connections := range []int{1, 30} {
		b.Run(fmt.Sprint(connections, "-connections"), func(b *testing.B) {
			report(b, watchMemory(b, connections), "MiB", 0, 100)
		})
	}
}

func watchMemory(b *testing.B, connections int) float64 {
	store, first := benchStore(b, 1)
	for tenant := range 100 {
		user := store.add(b, fmt.Sprint("tenant", tenant), ampleQuota).user
		var c *client
		for resource := range 30 {
			if resource < connections {
				c = connect(b, user, first.replica)
			}
			c.mustPut(b, fmt.Sprint(resource, "/a"), make([]byte, 1000), 0)
			created := <-c.Watch(b.Context(), fmt.Sprint(c.prefix, resource, "/"), clientv3.WithPrefix(), clientv3.WithProgressNotify(), clientv3.WithCreatedNotify())
			must(b, created.Err())
		}
	}
	return first.ownMemory(b)
}

// BenchmarkListMemory reads 400 MiB in one list.
func BenchmarkListMemory(b *testing.B) {
	store, first := benchStore(b, 1)
	blue := store.add(b, "blue", ampleQuota)
	for i := range 400 {
		blue.mustPut(b, fmt.Sprint("configmaps/", i), make([]byte, 1<<20), 0)
	}
	var peak float64
	stop := flatOut(b, 1, func(context.Context, int) error {
		peak = max(peak, first.ownMemory(b))
		time.Sleep(10 * time.Millisecond)
		return nil
	})
	for b.Loop() {
		list, err := blue.KV.Get(b.Context(), blue.prefix, clientv3.WithPrefix())
		must(b, err)
		expect(b, 400, len(list.Kvs))
	}
	stop()
	report(b, peak, "peak-MiB", 0, 100)
}

// BenchmarkMoveHold moves 20,000 objects of 1 kB back and forth under a writer.
func BenchmarkMoveHold(b *testing.B) {
	from, _ := benchStore(b, 2)
	to, _ := benchStore(b, 2)
	blue := from.add(b, "blue", ampleQuota)
	for batch := range 200 {
		var puts []clientv3.Op
		for i := range 100 {
			puts = append(puts, clientv3.OpPut(fmt.Sprint(blue.prefix, "configmaps/", batch, "-", i), string(make([]byte, 1000))))
		}
		must(b, errorOf(from.admin.Txn(b.Context()).Then(puts...).Commit()))
	}
	var revision int64
	var longestHold, longestWrite time.Duration
	stop := flatOut(b, 1, func(ctx context.Context, _ int) (err error) {
		start := time.Now()
		revision, err = blue.put(ctx, "counter", nil, revision)
		longestWrite = max(longestWrite, time.Since(start))
		return err
	})
	for ; b.Loop(); from, to = to, from {
		held, err := move.Move{ID: "blue", From: from.side(), To: to.side()}.Run(b.Context())
		must(b, err)
		longestHold = max(longestHold, held)
	}
	stop()
	report(b, longestHold.Seconds(), "longest-hold-s", 0, 1)
	b.ReportMetric(longestWrite.Seconds(), "longest-write-s")
}
