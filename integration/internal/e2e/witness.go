package e2e

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const witnessPause = 250 * time.Millisecond

// Witness writes to a tenant and reads its status, each in a loop of its own, without the operator's help.
//
// An outage lasts from the start of a write that fails until a write is next acknowledged. Of an outage,
// all time counts as stale in which the last status that was read says Ready. While the management API
// is down, no status is shown and none can be written: that time is set apart, and does not restart the count.
type Witness struct {
	Tenant *Tenant
	config *rest.Config
	// Stop returns when both loops have ended.
	Stop func()

	mutex sync.Mutex
	// acknowledged has the value of each ConfigMap that the tenant has said it stored.
	acknowledged map[string]string
	writes       []witnessedWrite
	statuses     []witnessedStatus
	// judged is the write that ended the last outage that Outages has looked at.
	judged int
}

type witnessedWrite struct {
	start, end time.Time
	err        error
}

// witnessedStatus stands from at until the next one.
type witnessedStatus struct {
	at    time.Time
	phase v1alpha1.TenantPhase
	ready bool
	err   error
}

// StartWitness starts its loops, which end with the test.
func StartWitness(t *testing.T, tenant *Tenant) *Witness {
	w := &Witness{Tenant: tenant, config: tenant.Config(t), acknowledged: map[string]string{}}
	ctx, cancel := context.WithCancel(t.Context())
	var loops sync.WaitGroup
	w.Stop = func() {
		cancel()
		loops.Wait()
	}
	t.Cleanup(w.Stop)
	api := Client(t, w.config)
	loops.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			// A dead connection must not pass for a dead API.
			if w.write(ctx, api) != nil {
				api = Client(t, w.config)
			}
		}, witnessPause)
	})
	loops.Go(func() { wait.UntilWithContext(ctx, w.read, witnessPause) })
	return w
}

func (w *Witness) write(ctx context.Context, api *kubernetes.Clientset) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	start, name, value := time.Now(), "write-"+strconv.Itoa(len(w.writes)), rand.String(16)
	_, err := api.CoreV1().ConfigMaps("default").Create(ctx,
		&corev1.ConfigMap{ObjectMeta: Named("default", name), Data: map[string]string{"value": value}}, metav1.CreateOptions{})

	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.writes = append(w.writes, witnessedWrite{start, time.Now(), err}); err == nil {
		w.acknowledged[name] = value
	}
	return err
}

func (w *Witness) read(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var tenant v1alpha1.TenantCluster
	err := Management.Get(ctx, client.ObjectKeyFromObject(w.Tenant), &tenant)
	ready := tenant.Status.Phase == v1alpha1.TenantReady || meta.IsStatusConditionTrue(tenant.Status.Conditions, v1alpha1.ConditionReady)

	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.statuses = append(w.statuses, witnessedStatus{time.Now(), tenant.Status.Phase, ready, err})
}

// WellSince returns nil if the last write and the last status are good, and newer than since.
func (w *Witness) WellSince(since time.Time) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.writes) == 0 || len(w.statuses) == 0 {
		return fmt.Errorf("%s has not been tried", w.Tenant.Name)
	}
	write, status := w.writes[len(w.writes)-1], w.statuses[len(w.statuses)-1]
	if write.err != nil || write.start.Before(since) || status.phase != v1alpha1.TenantReady || status.at.Before(since) {
		return fmt.Errorf("%s is not well: the last write was %v, and the last status %v", w.Tenant.Name, write, status)
	}
	return nil
}

// ExpectWrites fails the test if the tenant lacks a write that it has acknowledged so far.
func (w *Witness) ExpectWrites(t *testing.T) {
	w.mutex.Lock()
	missing, tried := maps.Clone(w.acknowledged), len(w.writes)
	w.mutex.Unlock()
	acknowledged := len(missing)

	stored, err := Client(t, w.config).CoreV1().ConfigMaps("default").List(t.Context(), metav1.ListOptions{})
	Must(t, err)
	for _, item := range stored.Items {
		if missing[item.Name] == item.Data["value"] {
			delete(missing, item.Name)
		}
	}
	Must(t, Same(map[string]string{}, missing))
	t.Logf("%s: %d of %d writes so far were acknowledged, and all are kept", w.Tenant.Name, acknowledged, tried)
}

// Outages looks at those that have ended since the last call. It logs the long ones, and returns the longest, and the most stale time of any.
func (w *Witness) Outages(t *testing.T) (longestOutage, longestStale time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var first *witnessedWrite
	for i := w.judged; i < len(w.writes); i++ {
		write := w.writes[i]
		if write.err != nil && first == nil {
			first = &w.writes[i]
		} else if write.err == nil && first != nil {
			outage := write.end.Sub(first.start)
			stale, unseen := w.shown(first.start, write.end)
			if longestOutage, longestStale = max(longestOutage, outage), max(longestStale, stale); outage > 10*time.Second {
				t.Logf("%s %s was down for %.1f s: Ready for %.1f s, and the management API down for %.1f s (%v)",
					first.start.Format(time.TimeOnly), w.Tenant.Name, outage.Seconds(), stale.Seconds(), unseen.Seconds(), first.err)
			}
			first, w.judged = nil, i
		}
	}
	return longestOutage, longestStale
}

// shown says for how much of a period the tenant showed Ready, and for how much it could not be read.
func (w *Witness) shown(from, to time.Time) (ready, unseen time.Duration) {
	for i, status := range w.statuses[:len(w.statuses)-1] {
		begin, end := max(status.at.Sub(from), 0), min(w.statuses[i+1].at.Sub(from), to.Sub(from))
		switch span := max(end-begin, 0); {
		case status.err != nil:
			unseen += span
		case status.ready:
			ready += span
		}
	}
	return ready, unseen
}
