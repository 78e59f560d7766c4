// Package workerstest has the objects for tests of the controllers around a tenant: hosts, a pool, and the tenant's simulated Nodes.
package workerstest

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/claims"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// The facts of a [World].
const (
	Namespace = "team"
	Version   = "v1.34.3"
	Older     = "v1.33.4"
)

// Now is when a [World] begins.
var Now = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// World has the Ready tenant blue and its pool general. Fill it in, and then call Start.
type World struct {
	*testenv.Cluster
	Now     time.Time
	Tenant  *v1alpha1.TenantCluster
	Pool    *v1alpha1.NodePool
	Hosts   []*v1alpha1.Host
	Others  []client.Object
	Workers *Workers

	// Claims is set by Start.
	Claims *claims.Claims
}

// NewWorld returns a world without hosts.
func NewWorld(t testing.TB) *World {
	w := &World{
		Cluster: testenv.NewCluster(t), Now: Now,
		Tenant: &v1alpha1.TenantCluster{ObjectMeta: named("blue")}, Pool: &v1alpha1.NodePool{ObjectMeta: named("general")}, Workers: &Workers{},
	}
	w.Tenant.Status = v1alpha1.TenantClusterStatus{Version: Version, Endpoint: v1alpha1.EndpointStatus{Host: "fd00::1", Port: 6443},
		Conditions: []metav1.Condition{condition(v1alpha1.ConditionReady, true, time.Hour), condition(v1alpha1.ConditionJoinable, true, time.Hour)}}
	w.Pool.Spec.ClusterName, w.Pool.Status.ID, w.Pool.Status.Version = "blue", poolkey.ID(w.Pool), Version
	return w
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: Namespace, Name: name, UID: types.UID("uid-" + name), Generation: 1}
}

func condition(conditionType string, holds bool, age time.Duration) metav1.Condition {
	c := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: "Simulated", LastTransitionTime: metav1.NewTime(Now.Add(-age))}
	if holds {
		c.Status = metav1.ConditionTrue
	}
	return c
}

// Deleted marks an object as deleted some time ago.
func Deleted(object client.Object, ago time.Duration) {
	object.SetDeletionTimestamp(new(metav1.NewTime(Now.Add(-ago))))
	object.SetFinalizers([]string{"example.com/simulated"})
}

// Start stores the objects.
func (w *World) Start() {
	w.Put(append(w.Others, w.Pool)...)
	if w.Tenant != nil {
		w.Put(w.Tenant)
	}
	for _, host := range w.Hosts {
		w.Put(host)
	}
	w.Claims = claims.New(w.Objects)
}

// Stored returns the Hosts as they are now.
func (w *World) Stored() []v1alpha1.Host {
	var list v1alpha1.HostList
	w.Must(w.Direct.List(w.T.Context(), &list))
	return list.Items
}

// Steps lists each claim as "host step".
func (w *World) Steps() string {
	var steps []string
	for _, host := range w.Stored() {
		if claim := host.Status.Claim; claim != nil {
			steps = append(steps, host.Name+" "+string(claim.Step))
		}
	}
	return strings.Join(steps, ", ")
}
