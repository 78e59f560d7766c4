//go:build e2e

package upgrades_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
)

// traffic writes a ConfigMap through the webhook and reads it back, every 100 ms.
// The client's own retries are off, so that a lost connection or a failed webhook counts.
type traffic struct {
	stop    context.CancelFunc
	running sync.WaitGroup

	mutex    sync.Mutex
	requests int
	deferred int
	written  []string
	failures []string
}

func startTraffic(t *testing.T, c *e2e.Cluster) *traffic {
	api, tr := e2e.Client(t, c.Config(t)).CoreV1().RESTClient(), &traffic{}
	ctx, stop := context.WithCancel(t.Context())
	tr.stop = stop
	tr.running.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for n := 0; ctx.Err() == nil; n++ {
			// Each pair has a goroutine, so that a slow answer does not thin out the traffic.
			tr.running.Go(func() {
				name := fmt.Sprintf("n%05d", n)
				write := api.Post().Namespace("guarded").Resource("configmaps").Body(&corev1.ConfigMap{ObjectMeta: e2e.Named("guarded", name)})
				if tr.do(t, write) {
					tr.mutex.Lock()
					tr.written = append(tr.written, name)
					tr.mutex.Unlock()
					tr.do(t, api.Get().Namespace("guarded").Resource("configmaps").Name(name))
				}
			})
			<-ticker.C
		}
	})
	return tr
}

func (tr *traffic) do(t *testing.T, request *rest.Request) bool {
	err := request.MaxRetries(0).Do(t.Context()).Error()
	// In the instant between its last request and its GOAWAY, kube-apiserver answers
	// with Retry-After. Every stock client obeys that, so this one does, once.
	deferred := apierrors.IsServiceUnavailable(err) && strings.Contains(err.Error(), "apiserver is shutting down")
	if deferred {
		time.Sleep(time.Second)
		err = request.Do(t.Context()).Error()
	}
	tr.mutex.Lock()
	defer tr.mutex.Unlock()
	if deferred {
		tr.deferred++
	}
	if tr.requests++; err != nil {
		tr.failures = append(tr.failures, time.Now().Format(time.StampMilli)+" "+err.Error())
	}
	return err == nil
}

// finish stops the traffic, and demands that no request failed and that every write was kept.
func (tr *traffic) finish(t *testing.T, c *e2e.Cluster) {
	tr.stop()
	tr.running.Wait()
	t.Logf("%d of %d requests failed; %d were told to retry by a server that was stopping", len(tr.failures), tr.requests, tr.deferred)
	if len(tr.failures) > 0 || len(tr.written) == 0 {
		t.Errorf("failed requests:\n%s", strings.Join(tr.failures[:min(len(tr.failures), 10)], "\n"))
	}
	list, err := c.API.CoreV1().ConfigMaps("guarded").List(t.Context(), metav1.ListOptions{})
	e2e.Must(t, err)
	lost := sets.New(tr.written...)
	for i := range list.Items {
		lost.Delete(list.Items[i].Name)
	}
	e2e.Must(t, e2e.Same([]string{}, sets.List(lost)))
}
