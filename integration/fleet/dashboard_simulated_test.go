//go:build e2e

package fleet_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// The statuses in this file are simulated: no operator wrote them, and no cluster is behind them.

type simulation = func(*v1alpha1.TenantCluster)

func hoursAgo(hours float64) metav1.Time {
	return metav1.NewTime(time.Now().Add(-time.Duration(hours * float64(time.Hour))))
}

func mebibytes(n int) *resource.Quantity {
	return resource.NewQuantity(int64(n)<<20, resource.BinarySI)
}

// simulatedCondition takes Type=Status/Reason.
func simulatedCondition(state, message string, hours float64) metav1.Condition {
	kind, rest, _ := strings.Cut(state, "=")
	status, reason, _ := strings.Cut(rest, "/")
	return metav1.Condition{Type: kind, Status: metav1.ConditionStatus(status), Reason: reason, Message: message, LastTransitionTime: hoursAgo(hours)}
}

func simulateCondition(t *v1alpha1.TenantCluster, state, message string, hours float64) {
	meta.SetStatusCondition(&t.Status.Conditions, simulatedCondition(state, message, hours))
}

// simulatedTenant is healthy until it is edited.
func simulatedTenant(key, version string, nodes int32, usedMi int, edits ...simulation) *v1alpha1.TenantCluster {
	namespace, name, _ := strings.Cut(key, "/")
	began := hoursAgo(1000)
	t := &v1alpha1.TenantCluster{ObjectMeta: e2e.Named(namespace, name), Spec: v1alpha1.TenantClusterSpec{Version: version}}
	t.Status = v1alpha1.TenantClusterStatus{
		Phase: v1alpha1.TenantReady, ObservedGeneration: 1, Version: version, Replicas: 2, ReadyReplicas: 2,
		Endpoint:     v1alpha1.EndpointStatus{Host: name + "." + namespace + ".example.com", Port: 6443},
		Nodes:        &v1alpha1.NodesStatus{Total: nodes, Ready: nodes, Versions: []string{version}},
		DataStore:    v1alpha1.Placement{Name: "default"},
		Usage:        v1alpha1.Usage{Used: mebibytes(usedMi), Quota: mebibytes(512)},
		Backup:       v1alpha1.BackupStatus{LastComplete: new(hoursAgo(float64(2 + usedMi%19)))},
		Certificates: v1alpha1.CertificatesStatus{ExpiresAt: new(hoursAgo(-7000))},
		History: []v1alpha1.HistoryEntry{
			{Type: v1alpha1.HistoryCreated, Time: metav1.NewTime(began.Add(7 * time.Second)), Version: version},
			{Type: v1alpha1.HistoryCreating, Time: began, Version: version}},
	}
	for state := range strings.FieldsSeq(`Ready=True/Provisioned Reconciling=False/Reconciled Stalled=False/NotStalled Degraded=False/Functional ` +
		`Paused=False/NotPaused`) {
		simulateCondition(t, state, "Simulated.", 999)
	}
	for kind := range strings.FieldsSeq(`DataStoreReady CertificatesReady ControlPlaneAvailable EndpointAvailable KubeconfigReady AddonsReady
		AddonsRunning TunnelReady NodesReady Upgradeable Joinable EndpointReachable WithinQuota`) {
		simulateCondition(t, kind+"=True/Available", "Simulated, and about as long as a real message is.", 999)
	}
	for _, edit := range edits {
		edit(t)
	}
	return t
}

func simulateOutage(message string) simulation {
	return func(t *v1alpha1.TenantCluster) {
		t.Status.Phase, t.Status.Nodes, t.Status.ReadyReplicas = v1alpha1.TenantDegraded, nil, 0
		for _, state := range []string{"Ready=False", "Degraded=True", "ControlPlaneAvailable=False"} {
			simulateCondition(t, state+"/UnavailablePods", message, 0.2)
		}
	}
}

const simulatedCrash = "2 of 2 control plane pods are unavailable: container kube-apiserver exited with code 137 (OOMKilled)."

func simulateLostNode(t *v1alpha1.TenantCluster) {
	t.Status.Nodes.Ready--
	simulateCondition(t, "NodesReady=False/NodesNotReady",
		fmt.Sprintf("%d of %d nodes are Ready. Check the kubelet and the CNI on rack2-7.", t.Status.Nodes.Ready, t.Status.Nodes.Total), 3)
}

func simulateFullQuota(t *v1alpha1.TenantCluster) {
	t.Status.Usage.Used = mebibytes(446)
	t.Status.Conditions = slices.DeleteFunc(t.Status.Conditions, func(c metav1.Condition) bool { return c.Type == v1alpha1.ConditionWithinQuota })
	simulateCondition(t, "WithinQuota=True/QuotaNearlyUsed",
		"The data takes up 80% or more of the quota of 512Mi. Delete objects in the tenant, or raise spec.dataStore.quota.", 26)
}

func simulateUpdate(t *v1alpha1.TenantCluster) {
	t.Spec.Version, t.Status.Phase = "v1.34.3", v1alpha1.TenantUpdating
	t.Status.History = slices.Insert(t.Status.History, 0, v1alpha1.HistoryEntry{Type: v1alpha1.HistoryUpdating, Time: hoursAgo(0.1), Version: "v1.34.3"})
}

func simulateProduction(t *v1alpha1.TenantCluster) {
	t.Labels, t.Status.DataStore.Name = map[string]string{"tier": "production"}, "fast"
}

func simulatedStore(name string, tenants int32, sizeMi int) *v1alpha1.DataStore {
	return &v1alpha1.DataStore{
		ObjectMeta: e2e.Named("", name), Spec: v1alpha1.DataStoreSpec{Etcd: v1alpha1.Etcd{Managed: &v1alpha1.ManagedEtcd{}}},
		Status: v1alpha1.DataStoreStatus{
			Tenants: tenants, Size: mebibytes(sizeMi), Limit: mebibytes(4096), Conditions: []metav1.Condition{
				simulatedCondition("Ready=True/Available", "Simulated.", 999),
			},
		},
	}
}

// simulatedRollout takes a tenant that runs v1.34.3 as done, and one that is Updating as under way.
func simulatedRollout(objects []client.Object) *v1alpha1.FleetRollout {
	r := &v1alpha1.FleetRollout{ObjectMeta: e2e.Named("", "autumn"), Spec: v1alpha1.FleetRolloutSpec{Version: "v1.34.3"}}
	r.Status = v1alpha1.FleetRolloutStatus{Phase: v1alpha1.RolloutProgressing, Wave: "main", Counts: &v1alpha1.RolloutCounts{}}
	for _, object := range objects {
		t := object.(*v1alpha1.TenantCluster)
		part, count := v1alpha1.RolloutTenant{Namespace: t.Namespace, Name: t.Name, Wave: "main", State: v1alpha1.StatePending}, &r.Status.Counts.Pending
		if t.Status.Version == r.Spec.Version {
			part.State, count = v1alpha1.StateDone, &r.Status.Counts.Done
		} else if t.Status.Phase == v1alpha1.TenantUpdating {
			part.State, part.Started, count = v1alpha1.StateUpdating, new(hoursAgo(0.11)), &r.Status.Counts.Updating
		}
		*count++
		r.Status.Counts.Total++
		r.Status.Tenants = append(r.Status.Tenants, part)
	}
	return r
}

func simulatedFive() []client.Object {
	tenants := []client.Object{
		simulatedTenant("data/analytics", "v1.33.4", 24, 0, simulateLostNode, simulateFullQuota),
		simulatedTenant("data/sandbox", "v1.34.3", 2, 9),
		simulatedTenant("shop/checkout", "v1.32.3", 12, 131, simulateProduction, simulateOutage(simulatedCrash)),
		simulatedTenant("shop/search", "v1.33.4", 9, 204, simulateProduction, simulateUpdate),
		simulatedTenant("shop/staging", "v1.34.3", 3, 48),
	}
	return append(tenants, simulatedRollout(tenants), simulatedStore("default", 3, 1180), simulatedStore("fast", 2, 640))
}

const (
	simulatedManifest = "Manifest ConfigMap/cni, key calico.yaml, document 3: the server could not find the requested resource."
	simulatedHalt     = "Tenant shop/checkout failed in wave canary: 1 of 2 control plane pods is unavailable: container kube-apiserver cannot pull image " +
		"registry.example.com/kubernetes/kube-apiserver:v1.34.99. It was not at the target within 30m0s. Nothing new is started. " +
		"Fix the cause and run berth rollout resume winter, or delete the rollout."
	longNamespace = "payments-platform-integration-testing-europe-west"
	longName      = "settlement-reconciliation-nightly-canary"
)

func simulateBadManifest(t *v1alpha1.TenantCluster) {
	t.Status.Phase = v1alpha1.TenantDegraded
	simulateCondition(t, "AddonsReady=False/ManifestFailed", simulatedManifest, 1)
}

func simulateSleep(t *v1alpha1.TenantCluster) {
	t.Status.Phase, t.Status.Nodes, t.Status.Replicas, t.Status.ReadyReplicas = v1alpha1.TenantSleeping, nil, 0, 0
	t.Status.Sleep.Since = new(hoursAgo(5))
	for _, state := range []string{"Ready=False/Sleeping", "ControlPlaneAvailable=False/Sleeping", "Sleeping=True/Idle"} {
		simulateCondition(t, state, "The tenant sleeps, and wakes at the next request.", 5)
	}
}

func simulateTTL(hours float64, state string) simulation {
	return func(t *v1alpha1.TenantCluster) {
		t.Status.ExpiresAt = new(hoursAgo(-hours))
		simulateCondition(t, state, "It will be deleted at "+t.Status.ExpiresAt.UTC().Format(time.RFC3339)+".", 0.5)
	}
}

func simulatePooled(claim string) simulation {
	return func(t *v1alpha1.TenantCluster) {
		if t.Labels = map[string]string{v1alpha1.TenantPoolLabel: "runners"}; claim != "" {
			t.Labels[v1alpha1.TenantClaimLabel] = claim
		}
	}
}

func simulatedPool(namespace, name string) *v1alpha1.TenantPool {
	return &v1alpha1.TenantPool{
		ObjectMeta: e2e.Named(namespace, name), Spec: v1alpha1.TenantPoolSpec{TemplateName: "small", Size: new(int32(2))},
		Status: v1alpha1.TenantPoolStatus{Unclaimed: 1, Claimed: 1, Waiting: 3, Conditions: []metav1.Condition{
			simulatedCondition("Ready=False/PoolFull", "The pool has its maxSize of 2 tenants.", 0.3),
		}},
	}
}

func simulatedDeleted(namespace, name string, cause v1alpha1.KeptCause, erased *metav1.Time) *v1alpha1.DeletedTenant {
	return &v1alpha1.DeletedTenant{ObjectMeta: e2e.Named(namespace, name+"-kept"), Status: v1alpha1.DeletedTenantStatus{
		TenantNamespace: namespace, TenantName: name, Cause: cause, Since: hoursAgo(20), ExpiresAt: erased, Size: mebibytes(12),
	}}
}

// simulatedSixty has something of all that the page shows. One namespace's name begins with another's.
func simulatedSixty() []client.Object {
	store := simulatedStore("default", 60, 2300)
	store.Status.SizeInUse, store.Status.RetainedSize = mebibytes(1900), mebibytes(24)
	halted := &v1alpha1.FleetRollout{ObjectMeta: e2e.Named("", "winter"), Spec: v1alpha1.FleetRolloutSpec{Version: "v1.34.99"}}
	halted.Status = v1alpha1.FleetRolloutStatus{
		Phase: v1alpha1.RolloutHalted, Wave: "canary", Counts: &v1alpha1.RolloutCounts{Total: 2, Failed: 1, Pending: 1},
		Conditions: []metav1.Condition{simulatedCondition("Stalled=True/RolloutHalted", simulatedHalt, 2)},
		Tenants: []v1alpha1.RolloutTenant{
			{Namespace: "shop", Name: "checkout", Wave: "canary", State: v1alpha1.StateFailed, Reason: "Overdue", Message: "It cannot pull its image."},
			{Namespace: longNamespace, Name: longName, Wave: "rest", State: v1alpha1.StatePending},
		},
	}
	objects := []client.Object{
		store, halted, simulatedPool("ci", "runners"),
		simulatedDeleted("shop", "old", v1alpha1.KeptDeleted, new(hoursAgo(-148))), simulatedDeleted("ci", "archive", v1alpha1.KeptRetained, nil),
		simulatedTenant("shop/checkout", "v1.33.4", 12, 131, simulateOutage(simulatedCrash)),
		simulatedTenant("shop/search", "v1.33.4", 9, 204, simulateLostNode, simulateBadManifest),
		simulatedTenant("shop/preview", "v1.34.3", 1, 8, simulateSleep),
		simulatedTenant("shop-eu/checkout", "v1.34.3", 4, 60, simulateLostNode),
		simulatedTenant("ci/runners-a", "v1.34.3", 1, 5, simulatePooled("a-claim"), simulateTTL(2.5, "Expiring=True/ExpiresSoon")),
		simulatedTenant("ci/runners-b", "v1.34.3", 1, 5, simulatePooled("")),
		simulatedTenant("ci/review", "v1.34.3", 1, 5, simulateTTL(100, "Expiring=False/TimeLeft")),
		simulatedTenant(longNamespace+"/"+longName, "v1.33.4", 3, 0, simulateFullQuota, simulateUpdate),
	}
	for i := range 52 {
		t := simulatedTenant(fmt.Sprintf("team-%d/cluster-%d", i%4, i), "v1.34.3", 3, 4+i)
		if i < 2 {
			simulateLostNode(t)
		}
		objects = append(objects, t)
	}
	return objects
}

func simulatedThousand() (objects []client.Object) {
	for i := range 1000 {
		version := []string{"v1.34.3", "v1.33.4", "v1.34.3", "v1.33.4", "v1.33.4", "v1.32.3", "v1.34.3"}[i%7]
		t := simulatedTenant(fmt.Sprintf("team-%d/cluster-%d", i%25, i), version, int32(2+i*7%40), 4+i*13%90)
		t.Status.DataStore.Name = fmt.Sprint("store-", i%8)
		switch {
		case i%333 == 100:
			simulateOutage(simulatedCrash)(t)
		case i%61 == 5:
			simulateLostNode(t)
		case i%97 == 6:
			simulateFullQuota(t)
		case i%35 == 1:
			simulateUpdate(t)
		}
		objects = append(objects, t)
	}
	objects = append(objects, simulatedRollout(objects))
	for i := range 8 {
		objects = append(objects, simulatedStore(fmt.Sprint("store-", i), 125, 1500+i*270))
	}
	return objects
}

// store creates objects with their statuses, and their namespaces.
func (s *bareServer) store(t testing.TB, objects ...client.Object) {
	t.Helper()
	group, namespaces := errgroup.Group{}, map[string]bool{"": true}
	group.SetLimit(8)
	for _, object := range objects {
		if name := object.GetNamespace(); !namespaces[name] {
			namespaces[name] = true
			e2e.Must(t, client.IgnoreAlreadyExists(s.Create(t.Context(), &corev1.Namespace{ObjectMeta: e2e.Named("", name)})))
		}
		group.Go(func() error { return s.storeOne(t.Context(), object) })
	}
	e2e.Must(t, group.Wait())
}

func (s *bareServer) storeOne(ctx context.Context, object client.Object) error {
	created := object.DeepCopyObject().(client.Object)
	if err := s.Create(ctx, created); err != nil {
		return err
	}
	object.SetResourceVersion(created.GetResourceVersion())
	return s.Status().Update(ctx, object)
}

// simulate changes a tenant's status.
func (s *bareServer) simulate(t testing.TB, namespace, name string, edit simulation) {
	t.Helper()
	tenant := &v1alpha1.TenantCluster{}
	e2e.Must(t, s.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, tenant))
	edit(tenant)
	e2e.Must(t, s.Status().Update(t.Context(), tenant))
}
