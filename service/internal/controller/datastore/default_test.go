package datastore

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/testenv"
)

func TestMakeDefaultTriesAgainAndNeverChangesAStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := dt.NewCluster(t)
		cluster.RefuseAll("create", dt.ErrRefused)
		objects := cluster.Objects
		objects.Client = interceptor.NewClient(cluster.Objects.Client.(client.WithWatch), interceptor.Funcs{
			Create: func(ctx context.Context, next client.WithWatch, object client.Object, _ ...client.CreateOption) error {
				defer func() { cluster.RefuseAll("", dt.ErrRefused) }()
				return next.Create(ctx, object)
			},
		})
		for _, replicas := range []int32{1, 3} {
			testenv.Must(t, MakeDefault(objects, v1alpha1.ManagedEtcd{Replicas: replicas})(log.IntoContext(t.Context(), logr.Discard())))
			var store v1alpha1.DataStore
			testenv.Must(t, cluster.Objects.Client.Get(t.Context(), client.ObjectKey{Name: "default"}, &store))
			testenv.Equal(t, "result", &v1alpha1.ManagedEtcd{Replicas: 1}, store.Spec.Etcd.Managed)
		}
	})
}
