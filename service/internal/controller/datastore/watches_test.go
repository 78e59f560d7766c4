package datastore

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

// delays is a queue that notes how long each store's pass is to wait.
type delays struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	of map[string]time.Duration
}

func (d delays) AddAfter(request reconcile.Request, delay time.Duration) { d.of[request.Name] = delay }

func TestOnlyATenantsChangeWaits(t *testing.T) {
	scheme, err := owned.Scheme()
	testenv.Must(t, err)
	store := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "main"}, Status: v1alpha1.DataStoreStatus{Tenants: 1500, RetainedTenants: 500}}
	events := changes(fake.NewClientBuilder().WithScheme(scheme).WithObjects(store).Build(), func(client.Object) string { return storekey.ID("main") })
	for name, c := range map[string]struct {
		object client.Object
		want   time.Duration
	}{
		"a tenant":           {&v1alpha1.TenantCluster{}, 2 * time.Second},
		"a tenant's keyring": {&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1alpha1.TenantIDLabel: "x"}}}, 2 * time.Second},
		"a member":           {&corev1.Pod{}, 0},
	} {
		queue := delays{of: map[string]time.Duration{}}
		events.Create(t.Context(), event.CreateEvent{Object: c.object}, queue)
		testenv.Equal(t, name, map[string]time.Duration{"main": c.want}, queue.of)
	}
}
