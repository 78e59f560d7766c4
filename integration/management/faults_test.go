//go:build e2e

package management_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// staleReadyLimit is how long a tenant may show Ready while its API is down.
const staleReadyLimit = 30 * time.Second

// recoveryTimeout outlasts Kubernetes' own backoffs: five minutes for a container, and a minute for each watch that an outage has ended.
const recoveryTimeout = 8 * time.Minute

// diskPath is where each node has the disk of the store under test.
const diskPath = "/var/lib/faults"

const disk = `
apiVersion: v1
kind: PersistentVolume
metadata: {name: faults-%[1]s}
spec:
  storageClassName: faults
  accessModes: [ReadWriteOnce]
  capacity: {storage: 100Gi}
  local: {path: %[2]s/volume}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[1]s]}]}]}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: faults}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
`

// smallDisks names the nodes whose disk can be filled. It is in memory, so these never lose their power.
func smallDisks() []string { return []string{"node-2", e2e.Sandbox.Management().Name} }

// faultRun is what the faults strike.
type faultRun struct {
	store     *v1alpha1.DataStore
	witnesses []*e2e.Witness
	struck    uint64
	// These are by the tenant's name.
	longestOutage, longestStale map[string]time.Duration
}

func setting(t *testing.T, name, standard string) uint64 {
	value, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(os.Getenv(name)), standard), 10, 64)
	if err != nil {
		t.Fatalf("%s must be a whole number: %v", name, err)
	}
	t.Logf("%s=%d", name, value)
	return value
}

func TestFaults(t *testing.T) {
	seed, least := setting(t, "BERTH_FAULT_SEED", "1"), setting(t, "BERTH_FAULTS", "30")
	run := startFaultRun(t)
	run.awaitRecovery(t)
	var histories []func() []porcupine.Operation
	for _, witness := range run.witnesses {
		histories = append(histories, recordHistory(t, witness.Tenant.Config(t)))
	}
	for random := rand.New(rand.NewPCG(seed, seed)); run.struck < least; {
		for _, round := range planFaults(random) {
			run.strike(t, round)
			run.judgeOutages(t)
		}
	}
	for i, witness := range run.witnesses {
		witness.Stop()
		witness.ExpectWrites(t)
		name, history := witness.Tenant.Name, histories[i]()
		outage, stale := run.longestOutage[name], run.longestStale[name]
		t.Logf("%s: %d operations on one object; longest outage %.1f s, longest stale Ready %.1f s", name, len(history), outage.Seconds(), stale.Seconds())
		if verdict := linearizable(history); verdict != porcupine.Ok {
			t.Errorf("the history of %s is %s", name, verdict)
		}
		if outage <= staleReadyLimit {
			t.Errorf("no outage of %s was long enough to test the limit", name)
		}
	}
}

// judgeOutages is called after each round, so that a failure stands beside the faults that led to it.
func (r *faultRun) judgeOutages(t *testing.T) {
	for _, witness := range r.witnesses {
		name := witness.Tenant.Name
		outage, stale := witness.Outages(t)
		r.longestOutage[name], r.longestStale[name] = max(r.longestOutage[name], outage), max(r.longestStale[name], stale)
		if stale > staleReadyLimit {
			t.Errorf("%s showed Ready for %s while its API was down", name, stale)
		}
	}
}

func (r *faultRun) strike(t *testing.T, round []plannedFault) {
	start := time.Now()
	// A round that fails is healed too, for the tests that follow.
	func() {
		var healAt time.Time
		for _, f := range round {
			time.Sleep(f.delay)
			r.struck++
			t.Logf("%s fault %d: %s", time.Now().Format(time.TimeOnly), r.struck, f.name)
			if heal := f.strike(t, r); heal != nil {
				defer heal()
			}
			if end := time.Now().Add(f.lasts); end.After(healAt) {
				healAt = end
			}
		}
		time.Sleep(time.Until(healAt))
	}()
	r.awaitRecovery(t)
	t.Logf("all is well again %s after the round began", time.Since(start).Round(time.Second))
}

func startFaultRun(t *testing.T) *faultRun {
	for _, name := range allNodes() {
		if slices.Contains(smallDisks(), name) {
			shell(t, name, `mkdir -p "$1" && mount -t tmpfs -o size=700m disk "$1"`, diskPath)
		}
		shell(t, name, `mkdir -p -m 777 "$1/volume"`, diskPath)
		e2e.Apply(t, disk, name, diskPath)
	}
	run := &faultRun{longestOutage: map[string]time.Duration{}, longestStale: map[string]time.Duration{}}
	run.store = &v1alpha1.DataStore{ObjectMeta: e2e.Named("", "faults")}
	run.store.Spec.Etcd.Managed = &v1alpha1.ManagedEtcd{Replicas: 3}
	run.store.Spec.Etcd.Managed.StorageClassName = "faults"
	e2e.Must(t, e2e.Management.Create(t.Context(), run.store))
	t.Cleanup(func() {
		e2e.Eventually(t, "the store to be free", func() error { return e2e.Management.Delete(context.Background(), run.store) })
		e2e.AwaitGone(t, run.store)
	})
	namespace := e2e.Namespace(t, "faults")
	t.Cleanup(func() {
		e2e.Eventually(t, "one operator", func() error { return e2e.UpgradeChart("--reuse-values", "--set=operator.replicas=1") })
	})
	e2e.Must(t, e2e.UpgradeChart("--reuse-values", "--set=operator.replicas=2"))
	var tenants []*e2e.Tenant
	for _, tenant := range faultTenants {
		tenants = append(tenants, e2e.Create(t, namespace, tenant, throughFirstNode, func(s *v1alpha1.TenantClusterSpec) { s.DataStore.Name = run.store.Name }))
	}
	for _, tenant := range tenants {
		run.witnesses = append(run.witnesses, e2e.StartWitness(t, tenant.AwaitReady(t)))
	}
	e2e.Get(t, run.store)
	return run
}

func (r *faultRun) members() client.MatchingLabels {
	return e2e.Members(r.store)
}

// awaitRecovery returns when every tenant takes writes and is Ready, and the store and operator are whole.
// A pod's status lags behind its death, so each must answer for itself.
func (r *faultRun) awaitRecovery(t *testing.T) {
	t.Helper()
	since := time.Now()
	e2e.EventuallyWithin(t, recoveryTimeout, "recovery", func() error {
		time.Sleep(400 * time.Millisecond)
		for _, witness := range r.witnesses {
			if err := witness.WellSince(since); err != nil {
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
			podsAnswer(t, r.members(), 3, "2381"),
			podsAnswer(t, e2e.Proxies(r.store), 2, "8080"),
			podsAnswer(t, client.MatchingLabels{"app.kubernetes.io/component": "operator"}, 2, "8080"))
	})
}

// podsAnswer returns nil if Berth's namespace has so many pods with the labels, and each passes /readyz.
func podsAnswer(t *testing.T, labels client.MatchingLabels, count int, port string) error {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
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
		// A NetworkPolicy admits the pod's own node.
		if _, err := node(t, pod.Spec.NodeName).Run(ctx, "busybox", "wget", "-qO-", "http://"+pod.Status.PodIP+":"+port+"/readyz"); err != nil {
			return err
		}
	}
	return e2e.Same(count, len(pods.Items))
}
