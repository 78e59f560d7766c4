//go:build e2e

package recovery_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	// faultSeedVariable, if set, gives another sequence of faults.
	faultSeedVariable = "BERTH_FAULT_SEED"
	// staleReadyLimit is how long a tenant may show Ready while its API is down.
	staleReadyLimit = 30 * time.Second
)

// faultRun is what the faults strike.
type faultRun struct {
	store     *v1alpha1.DataStore
	witnesses []*faultWitness
}

func TestFaults(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(os.Getenv(faultSeedVariable)), "1"), 10, 64)
	if err != nil {
		t.Fatalf("%s must be a whole number: %v", faultSeedVariable, err)
	}
	t.Logf("%s=%d", faultSeedVariable, seed)
	run := startFaultRun(t)
	run.awaitRecovery(t)

	struck := 0
	for i, round := range planFaults(seed) {
		start := time.Now()
		var healAt time.Time
		for _, f := range round {
			time.Sleep(f.delay)
			struck++
			t.Logf("%s round %d, fault %d: %s", time.Now().Format(time.TimeOnly), i+1, struck, f.name)
			f.strike(t, run)
			if end := time.Now().Add(f.lasts); end.After(healAt) {
				healAt = end
			}
		}
		time.Sleep(time.Until(healAt))
		e2e.Must(t, e2e.Sandbox.Management().ReconnectPods(t.Context()))
		run.awaitRecovery(t)
		t.Logf("all is well again %s after the round began", time.Since(start).Round(time.Second))
	}
	if struck < 30 {
		t.Errorf("only %d faults were struck", struck)
	}
	for _, witness := range run.witnesses {
		witness.judge(t)
	}
}

func startFaultRun(t *testing.T) *faultRun {
	name := "faults-" + rand.String(5)
	run := &faultRun{store: &v1alpha1.DataStore{ObjectMeta: e2e.Named("", name)}}
	run.store.Spec.Etcd.Managed = &v1alpha1.ManagedEtcd{Replicas: 3}
	e2e.Must(t, e2e.Management.Create(t.Context(), run.store))
	t.Cleanup(func() {
		e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(context.Background(), run.store) })
		e2e.AwaitGone(t, run.store)
	})
	namespace := e2e.Namespace(t, name)
	t.Cleanup(func() {
		e2e.Must(t, e2e.Sandbox.Management().ReconnectPods(context.Background()))
		e2e.Eventually(t, "one operator", func() error { return upgradeChart("--reuse-values", "--set=operator.replicas=1") })
	})
	e2e.Must(t, upgradeChart("--reuse-values", "--set=operator.replicas=2"))

	var tenants []*e2e.Tenant
	for _, tenant := range faultTenants {
		tenants = append(tenants, e2e.Create(t, namespace, tenant, onStore(name)))
	}
	for _, tenant := range tenants {
		run.witnesses = append(run.witnesses, startFaultWitness(t, tenant.AwaitReady(t)))
	}
	e2e.Get(t, run.store)
	return run
}

func (r *faultRun) members() client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.DataStoreIDLabel: r.store.Status.ID}
}

// awaitRecovery returns when every tenant takes writes and is Ready, and the store and operator are whole.
// A pod's status lags behind its death, so each must answer for itself.
func (r *faultRun) awaitRecovery(t *testing.T) {
	t.Helper()
	since := time.Now()
	e2e.Eventually(t, "recovery", func() error {
		time.Sleep(400 * time.Millisecond)
		for _, witness := range r.witnesses {
			if err := witness.wellSince(since); err != nil {
				return err
			}
		}
		lease := &coordinationv1.Lease{}
		if err := e2e.Management.Get(t.Context(), client.ObjectKey{Namespace: e2e.System, Name: "berth"}, lease); err != nil {
			return err
		} else if !lease.Spec.RenewTime.After(since) {
			return errors.New("no operator leads")
		}
		return errors.Join(
			podsAnswer(t.Context(), r.members(), 3, "2381"),
			podsAnswer(t.Context(), client.MatchingLabels{"app.kubernetes.io/component": "operator"}, 2, "8080"))
	})
}

// podsAnswer returns nil if Berth's namespace has so many pods with the labels, and each passes /readyz.
func podsAnswer(ctx context.Context, labels client.MatchingLabels, count int, port string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var pods corev1.PodList
	if err := e2e.Management.List(ctx, &pods, client.InNamespace(e2e.System), labels); err != nil {
		return err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.Status.PodIP == "" || pod.DeletionTimestamp != nil {
			return errors.New("pod " + pod.Name + " does not run")
		}
		if _, err := e2e.Fetch(ctx, "http://"+pod.Status.PodIP+":"+port+"/readyz"); err != nil {
			return err
		}
	}
	return e2e.Same(count, len(pods.Items))
}
