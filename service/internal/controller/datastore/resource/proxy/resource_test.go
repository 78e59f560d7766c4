package proxy

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

func newResource(t *testing.T, cluster *dt.Cluster) *Resource {
	r, err := New(Config{Objects: cluster.Objects, Stores: &etcdtest.Store{}, Namespace: dt.Namespace, Image: podspec.Image{Reference: "berth:1"}})
	testenv.Must(t, err)
	return r
}

func TestObjectsComeOnceAndGo(t *testing.T) {
	cluster := dt.NewCluster(t)
	cluster.Describe = func(r testenv.Request) string { return r.Verb + " " + r.Kind }
	r := newResource(t, cluster)
	testenv.Equal(t, "first pass", dt.Effects{Writes: []string{
		"create Secret", "create Secret", "create NetworkPolicy", "create Service", "create Deployment", "create PodDisruptionBudget",
	}}, cluster.Run(t, r.EnsureCreated, dt.Pass(1)))
	testenv.Equal(t, "second pass", dt.Effects{}, cluster.Run(t, r.EnsureCreated, dt.Pass(1)))

	files := &corev1.Secret{ObjectMeta: r.named(dt.Name)}
	cluster.Find(files)
	testenv.Equal(t, "files", []string{"proxy-ca.crt", "proxy.crt", "proxy.key", "store-ca.crt", "store.crt", "store.key"}, slices.Sorted(maps.Keys(files.Data)))

	cluster.Put(dt.Pass(1).Object, &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "other"}})
	testenv.Equal(t, "deletion", dt.Effects{Writes: []string{
		"delete Deployment", "delete PodDisruptionBudget", "delete Service", "delete NetworkPolicy", "delete Secret",
	}}, cluster.Run(t, r.EnsureDeleted, dt.Pass(1)))
	cluster.Remove(&v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "other"}})
	testenv.Equal(t, "the CA goes with the last store", dt.Effects{Writes: []string{"delete Secret"}}, cluster.Run(t, r.EnsureDeleted, dt.Pass(1)))
}

func TestReadiness(t *testing.T) {
	ready := corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	failing := corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
		{Name: "proxy", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}},
	}}
	type result struct{ ProxyReady, Down, Short string }
	for name, c := range map[string]struct {
		was  string
		pods []corev1.PodStatus
		want result
	}{
		"a first start":     {"", []corev1.PodStatus{{}}, result{"Provisioning", "Provisioning", ""}},
		"one of two":        {"", []corev1.PodStatus{ready, {}}, result{"Available", "", ""}},
		"one fails":         {"Available", []corev1.PodStatus{ready, failing}, result{"Available", "", "UnavailablePods"}},
		"a start fails":     {"Provisioning", []corev1.PodStatus{failing}, result{"ProxyUnavailable", "ProxyUnavailable", "UnavailablePods"}},
		"all pods are gone": {"Available", nil, result{"ProxyUnavailable", "ProxyUnavailable", ""}},
	} {
		cluster, cc := dt.NewCluster(t), dt.Pass(1)
		for i, status := range c.pods {
			name := metav1.ObjectMeta{Namespace: dt.Namespace, Name: fmt.Sprint(i), Labels: storekey.ProxySelector(dt.Name)}
			cluster.Put(&corev1.Pod{ObjectMeta: name, Status: status})
		}
		if c.was != "" {
			cc.SetCondition(v1alpha1.ConditionProxyReady, metav1.ConditionTrue, c.was, "")
		}
		cluster.Run(t, newResource(t, cluster).EnsureCreated, cc)
		testenv.Equal(t, name, c.want, result{cc.Condition(v1alpha1.ConditionProxyReady).Reason, cc.Proxy.Down.Reason, cc.Proxy.Short.Reason})
	}
}

func TestGolden(t *testing.T) {
	r, cc := newResource(t, dt.NewCluster(t)), dt.Pass(1)
	testenv.Golden(t, "proxy.yaml", []any{r.deployment(cc, etcd.Access{Endpoints: []string{"https://etcd.example.com:2379"}}, nil), r.networkPolicy(cc)})
}
