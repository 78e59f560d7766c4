package members

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/testenv"
)

func setUp(t *testing.T, objects ...client.Object) (*dt.Cluster, *Resource) {
	t.Helper()
	cluster := dt.NewCluster(t, objects...)
	r, err := New(Config{Objects: cluster.Objects, Namespace: dt.Namespace, Image: "etcd:1", Seeder: seeder})
	testenv.Must(t, err)
	return cluster, r
}

var creations = []string{
	"create Service STORE", "create Service STORE-peers", "create NetworkPolicy STORE", "create StatefulSet STORE", "create PodDisruptionBudget STORE",
}

func TestEnsureCreated(t *testing.T) {
	for name, c := range map[string]struct {
		members int32
		objects []client.Object
		refuse  string
		want    dt.Effects
	}{
		"an external store needs nothing": {},
		"one member never blocks a drain": {members: 1, want: dt.Effects{Writes: creations[:4]}},
		"three members get a budget":      {members: 3, want: dt.Effects{Writes: creations}},
		"a refused write is reported": {members: 3, refuse: "create StatefulSet", want: dt.Effects{
			Writes: creations[:3], Reported: []string{"transient ReconcileError: cannot create StatefulSet berth/STORE: simulated refusal"}}},
		"someone else's Service is not taken": {members: 1, objects: []client.Object{&corev1.Service{ObjectMeta: dt.Foreign("STORE")}}, want: dt.Effects{
			Reported: []string{"invalid NameTaken: Service berth/STORE exists and Berth did not make it; delete or rename it"}}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, r := setUp(t, c.objects...)
			cluster.RefuseAll(c.refuse, dt.ErrRefused)
			cc := dt.Pass(c.members)
			testenv.Equal(t, "result", c.want, cluster.Run(t, r.EnsureCreated, cc))
			testenv.Equal(t, "result", c.members, cc.Members.Wanted)
			testenv.Equal(t, "result", dt.Effects{Reported: c.want.Reported}, cluster.Run(t, r.EnsureCreated, dt.Pass(c.members)))
		})
	}
}

func TestAnUpdateKeepsClaimTemplates(t *testing.T) {
	cluster, r := setUp(t)
	cluster.Run(t, r.EnsureCreated, dt.Pass(1))
	set := liveSet(t, cluster)
	set.Spec.VolumeClaimTemplates[0].Spec.VolumeMode = new(corev1.PersistentVolumeFilesystem)
	testenv.Must(t, cluster.Objects.Client.Update(t.Context(), set))
	want := set.Spec.VolumeClaimTemplates

	cc := dt.Pass(1)
	cc.TrustDigest = "new"
	testenv.Equal(t, "result", dt.Effects{Writes: []string{"update StatefulSet STORE"}}, cluster.Run(t, r.EnsureCreated, cc))
	testenv.Equal(t, "result", want, liveSet(t, cluster).Spec.VolumeClaimTemplates)
}

func liveSet(t *testing.T, cluster *dt.Cluster) *appsv1.StatefulSet {
	t.Helper()
	set := &appsv1.StatefulSet{ObjectMeta: dt.Owned("STORE")}
	testenv.Equal(t, "it exists", true, cluster.Find(set))
	return set
}

func TestCommand(t *testing.T) {
	_, r := setUp(t)
	for size, quota := range map[string]string{"1Gi": "536870912", "1Ti": "8589934592"} {
		cc := dt.Pass(3)
		cc.Managed().Size = new(resource.MustParse(size))
		command := r.command(cc)
		for _, want := range []string{
			"--quota-backend-bytes=" + quota, "--client-cert-auth=true", "--peer-client-cert-auth=true", "--enable-grpc-gateway=false",
		} {
			if !slices.Contains(command, want) {
				t.Errorf("size %s: %s is not in %q", size, want, command)
			}
		}
	}
}

func TestEnsureDeleted(t *testing.T) {
	running := []client.Object{
		&appsv1.StatefulSet{ObjectMeta: dt.Owned("STORE")}, &policyv1.PodDisruptionBudget{ObjectMeta: dt.Owned("STORE")},
		&corev1.Service{ObjectMeta: dt.Owned("STORE")}, &corev1.Service{ObjectMeta: dt.Owned("STORE-peers")},
		&networkingv1.NetworkPolicy{ObjectMeta: dt.Owned("STORE")},
	}
	for name, c := range map[string]struct {
		members int32
		inUse   bool
		objects []client.Object
		refuse  string
		want    dt.Effects
	}{
		"an unused store is stopped": {members: 3, objects: running, want: dt.Effects{
			Writes: []string{
				"delete StatefulSet STORE", "delete PodDisruptionBudget STORE", "delete Service STORE", "delete Service STORE-peers", "delete NetworkPolicy STORE",
			}}},
		"a store that never started":      {members: 3},
		"a store in use is kept up":       {members: 3, inUse: true, want: dt.Effects{Writes: creations}},
		"an external store is left alone": {objects: running},
		"someone else's object stays":     {members: 1, objects: []client.Object{&appsv1.StatefulSet{ObjectMeta: dt.Foreign("STORE")}}},
		"a refused deletion ends the pass": {members: 3, objects: running, refuse: "delete", want: dt.Effects{
			Returned: "transient ReconcileError: cannot delete StatefulSet berth/STORE: simulated refusal"}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, r := setUp(t, c.objects...)
			cluster.RefuseAll(c.refuse, dt.ErrRefused)
			cc := dt.Pass(c.members)
			cc.InUse = c.inUse
			testenv.Equal(t, "result", c.want, cluster.Run(t, r.EnsureDeleted, cc))
		})
	}
}
