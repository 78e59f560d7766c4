package cleanup

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

// setUp returns a cluster with a store's keys and the given claims.
func setUp(t *testing.T, claims ...metav1.ObjectMeta) (*dt.Cluster, *Resource) {
	t.Helper()
	objects := []client.Object{&corev1.Secret{ObjectMeta: dt.Owned("STORE-ca")}, &corev1.Secret{ObjectMeta: dt.Owned("STORE-tls")}}
	for _, claim := range claims {
		objects = append(objects, &corev1.PersistentVolumeClaim{ObjectMeta: claim})
	}
	cluster := dt.NewCluster(t, objects...)
	resource, err := New(Config{Objects: cluster.Objects, Namespace: dt.Namespace})
	testenv.Must(t, err)
	return cluster, resource
}

func TestEnsureCreated(t *testing.T) {
	for name, members := range map[string]int32{"an external store": 0, "a managed store": 3} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t, dt.Owned("data-STORE-0"))
			testenv.Equal(t, "result", dt.Effects{}, cluster.Run(t, resource.EnsureCreated, dt.Pass(members)))
		})
	}
}

func TestEnsureDeleted(t *testing.T) {
	const waiting = "waiting Terminating: waiting for claim berth/data-STORE-0 to be released"
	claims := []metav1.ObjectMeta{dt.Owned("data-STORE-0"), dt.Owned("data-STORE-1")}
	leaving, another := dt.Owned("data-STORE-0"), dt.Foreign("data-other-0")
	leaving.DeletionTimestamp, leaving.Finalizers = &metav1.Time{Time: dt.Now}, []string{"kubernetes.io/pvc-protection"}
	another.Labels = storekey.Selector("other")

	for name, c := range map[string]struct {
		members int32
		inUse   bool
		claims  []metav1.ObjectMeta
		refuse  string
		want    dt.Effects
	}{
		"claims go before keys": {members: 3, claims: claims, want: dt.Effects{
			Writes: []string{"delete PersistentVolumeClaim data-STORE-0", "delete PersistentVolumeClaim data-STORE-1"}, Returned: waiting}},
		"a claim that is going is awaited": {members: 1, claims: []metav1.ObjectMeta{leaving}, want: dt.Effects{Returned: waiting}},
		"keys go last, and another store's claim stays": {members: 1, claims: []metav1.ObjectMeta{another},
			want: dt.Effects{Writes: []string{"delete Secret STORE-tls", "delete Secret STORE-ca"}}},
		"a store in use keeps everything":    {members: 3, inUse: true, claims: claims},
		"an external store is left alone":    {claims: claims},
		"keys stay while claims are unknown": {members: 1, refuse: "list", want: dt.Effects{Returned: "transient ReconcileError: simulated refusal"}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster, resource := setUp(t, c.claims...)
			cluster.RefuseAll(c.refuse, dt.ErrRefused)
			cc := dt.Pass(c.members)
			cc.InUse = c.inUse
			testenv.Equal(t, "result", c.want, cluster.Run(t, resource.EnsureDeleted, cc))
		})
	}
}
