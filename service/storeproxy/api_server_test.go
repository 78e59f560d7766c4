//go:build apiserver

package storeproxy

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"berth.dev/berth/service/internal/store/etcd"
)

// startAPIServer runs a real one, with the flags that Berth gives it for its store.
func startAPIServer(t testing.TB, id, endpoint string) *kubernetes.Clientset {
	files := filepath.Join(t.TempDir(), "etcd")
	writeFiles(t, files, etcd.User(id))
	environment := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: waitTimeout, ControlPlaneStopTimeout: waitTimeout}
	environment.ControlPlane.GetAPIServer().Configure().Set("etcd-servers", endpoint).Set("etcd-prefix", etcd.Root(id)+"1").
		Set("etcd-cafile", files+"-ca.crt").Set("etcd-certfile", files+".crt").Set("etcd-keyfile", files+".key").Set("etcd-compaction-interval", "876000h")
	config, err := environment.Start()
	must(t, err)
	t.Cleanup(func() { must(t, environment.Stop()) })
	config.QPS = -1
	return kubernetes.NewForConfigOrDie(config)
}

func configMap(name string, size int) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"a": strings.Repeat("x", size)}}
}

func TestAPIServerAtItsQuota(t *testing.T) { onEachBackend(t, serverAtItsQuota) }

func serverAtItsQuota(t *testing.T, start func(testing.TB) *testStore) {
	store, ctx := start(t), t.Context()
	store.add(t, "blue", 4<<20)
	api := startAPIServer(t, "blue", "https://"+store.replicas[0].address).CoreV1()
	maps, guarded := api.ConfigMaps("default"), configMap("guarded", 500_000)
	guarded.Finalizers = []string{"example.com/guard"}
	must(t, errorOf(maps.Create(ctx, guarded, metav1.CreateOptions{})))
	must(t, errorOf(api.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}}, metav1.CreateOptions{})))
	var err error
	for _, size := range []int{100_000, 1000, 0} {
		for err = nil; err == nil; {
			filler := configMap("", size)
			filler.GenerateName = "filler-"
			_, err = maps.Create(ctx, filler, metav1.CreateOptions{})
		}
	}
	if t.Log(err); !strings.Contains(err.Error(), "storage quota of 4Mi is used up: it stores 4.0Mi") {
		t.Fatal("the refusal does not name the quota and the usage")
	}

	must(t, api.Namespaces().Delete(ctx, "team", metav1.DeleteOptions{}))
	must(t, maps.Delete(ctx, "guarded", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}))
	must(t, errorOf(maps.Patch(ctx, "guarded", types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})))
	must(t, errorOf(maps.Create(ctx, configMap("again", 400_000), metav1.CreateOptions{})))
}

func TestAPIServerMovesThereAndBack(t *testing.T) {
	older, newer, ctx := startStore(t), startStore(t), t.Context()
	older.add(t, "blue", ampleQuota)
	maps := startAPIServer(t, "blue", "https://"+older.replicas[0].address).CoreV1().ConfigMaps("default")
	object, err := maps.Create(ctx, configMap("counter", 0), metav1.CreateOptions{})
	must(t, err)
	watcher, err := maps.Watch(ctx, metav1.ListOptions{ResourceVersion: object.ResourceVersion})
	must(t, err)
	defer watcher.Stop()

	var stopped atomic.Bool
	var writes atomic.Int64
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stopped.Store(true)
	writer.Go(func() {
		for i := 0; !stopped.Load(); i++ {
			object.Data["a"] = fmt.Sprint(i)
			var err error
			if object, err = maps.Update(ctx, object, metav1.UpdateOptions{}); err != nil {
				t.Error("an update failed:", err)
			} else if list, err := maps.List(ctx, metav1.ListOptions{}); err != nil || list.Items[0].ResourceVersion != object.ResourceVersion {
				t.Errorf("a list does not have the update at %s: %v, %v", object.ResourceVersion, list, err)
			} else if event := <-watcher.ResultChan(); event.Type != watch.Modified || event.Object.(*corev1.ConfigMap).ResourceVersion != object.ResourceVersion {
				t.Errorf("the watch has %v for the update at %s", event, object.ResourceVersion)
			} else {
				writes.Add(1)
				continue
			}
			return
		}
	})
	for _, way := range [][2]*testStore{{older, newer}, {newer, older}} {
		moveTenant(t, "blue", way[0], way[1])
		want := writes.Load() + 30
		eventually(t, func() error {
			if !t.Failed() && writes.Load() < want {
				return fmt.Errorf("the writer is stuck after %d writes", writes.Load())
			}
			return nil
		})
	}
}
