package datastore

import (
	"context"
	"testing"
	"testing/synctest"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/testenv"
)

func TestPauseStopsMaintenance(t *testing.T) {
	store := dt.Pass(3).Object
	store.Annotations = map[string]string{v1alpha1.PausedAnnotation: "true"}
	config := Config{Objects: testenv.NewCluster(t, store).Objects, Stores: &etcdtest.Store{}, Namespace: dt.Namespace, Image: "etcd:1"}
	config.Berth = podspec.Image{Reference: "berth:1"}

	synctest.Test(t, func(t *testing.T) {
		name, stopped := types.NamespacedName{Name: dt.Name}, false
		maintenance := jobs.New[struct{}](t.Context(), jobs.Unlimited, func(types.NamespacedName) {})
		maintenance.Run(name, "defragmentation", func(ctx context.Context) (struct{}, error) {
			<-ctx.Done()
			stopped = true
			return struct{}{}, ctx.Err()
		})
		runner, err := newRunner(config, maintenance, &events.FakeRecorder{})
		testenv.Must(t, err)
		_, err = runner.Reconcile(t.Context(), reconcile.Request{NamespacedName: name})
		testenv.Must(t, err)
		if synctest.Wait(); !stopped {
			t.Error("the paused store is still being defragmented")
		}
	})
}
