package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Writer rewrites one ConfigMap without ever retrying, and watches it through one watch that it never resumes.
type Writer struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	watch   watch.Interface

	// These belong to the goroutine until it has ended.
	times   []time.Duration
	failure error
}

// StartWriter writes size bytes each time, with a pause between two writes.
func StartWriter(t testing.TB, config *rest.Config, size int, pause time.Duration) *Writer {
	t.Helper()
	config = rest.CopyConfig(config)
	config.QPS = -1
	api := kubernetes.NewForConfigOrDie(config).CoreV1()
	object, err := api.ConfigMaps("default").Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "writer-"}}, metav1.CreateOptions{})
	Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	w := &Writer{stop: stop}
	w.watch, err = api.ConfigMaps("default").Watch(t.Context(), metav1.SingleObject(object.ObjectMeta))
	Must(t, err)
	t.Cleanup(w.end)
	w.running.Go(func() {
		for ; ctx.Err() == nil && w.failure == nil; time.Sleep(pause) {
			object.Data = map[string]string{"count": strconv.Itoa(len(w.times)), "filler": strings.Repeat("x", size)}
			start := time.Now()
			w.failure = api.RESTClient().Put().Namespace("default").Resource("configmaps").Name(object.Name).Body(object).MaxRetries(0).Do(t.Context()).Into(object)
			if w.times = append(w.times, time.Since(start)); w.failure == nil {
				w.failure = w.await(object.ResourceVersion)
			}
		}
	})
	return w
}

// await demands that the watch's next event is that of the write.
func (w *Writer) await(version string) error {
	select {
	case event := <-w.watch.ResultChan():
		if seen, ok := event.Object.(*corev1.ConfigMap); !ok || event.Type != watch.Modified || seen.ResourceVersion != version {
			return fmt.Errorf("the watch has %.300v in place of the write at %s", fmt.Sprint(event), version)
		}
		return nil
	case <-time.After(waitTimeout):
		return fmt.Errorf("the watch misses the write at %s", version)
	}
}

func (w *Writer) end() {
	w.stop()
	w.running.Wait()
	w.watch.Stop()
}

// Finish stops the writer, and demands that no write failed and no event was missed or repeated. It returns the 99th percentile of the writes' times.
func (w *Writer) Finish(t testing.TB) time.Duration {
	t.Helper()
	w.end()
	Must(t, errors.Join(w.failure, Same(true, len(w.times) > 0)))
	slices.Sort(w.times)
	p99 := w.times[len(w.times)*99/100]
	t.Logf("%d writes, none failed; the 99th percentile took %s, and the longest %s", len(w.times), p99, w.times[len(w.times)-1])
	return p99
}
