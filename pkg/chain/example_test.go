package chain_test

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// storeContext is a controller context. A real one adds what its resources share.
type storeContext struct {
	*chain.Pass[*v1alpha1.DataStore]
}

// identity has an ID stored before anything is named after it.
type identity struct{}

func (identity) Name() string { return "identity" }

func (identity) EnsureCreated(ctx context.Context, cc storeContext) error {
	if cc.Object.Status.ID == "" {
		cc.Object.Status.ID = "k7"
		fmt.Println("identity: chose", cc.Object.Status.ID)
	}
	return cc.WriteStatus(ctx)
}

func (identity) EnsureDeleted(context.Context, storeContext) error { return nil }

// volume stands for a side effect.
type volume struct{}

func (volume) Name() string { return "volume" }

func (volume) EnsureCreated(_ context.Context, cc storeContext) error {
	fmt.Println("volume: made", cc.Object.Status.ID)
	cc.SetCondition("Ready", metav1.ConditionTrue, "Available", "The volume exists.")
	return nil
}

func (volume) EnsureDeleted(_ context.Context, cc storeContext) error {
	fmt.Println("volume: removed", cc.Object.Status.ID)
	return nil
}

// This example calls the runner by hand, on a simulated API server. A real
// controller passes it to the Complete method of controller-runtime's builder.
func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx, scheme := context.Background(), runtime.NewScheme()
	check(v1alpha1.AddToScheme(scheme))
	store := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "main"}}
	cluster := fake.NewClientBuilder().WithScheme(scheme).WithObjects(store).WithStatusSubresource(store).Build()

	runner, err := chain.New(chain.Config[*v1alpha1.DataStore, storeContext]{
		Name:       "example",
		Client:     cluster,
		LiveReader: cluster,
		Finalizer:  "example.com/volume",
		NewObject:  func() *v1alpha1.DataStore { return &v1alpha1.DataStore{} },
		NewContext: func(pass *chain.Pass[*v1alpha1.DataStore]) storeContext { return storeContext{pass} },
		Resources:  []chain.Resource[storeContext]{identity{}, volume{}},
	})
	check(err)
	runPass := func() {
		next, err := runner.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(store)})
		check(err)
		fmt.Println("another pass follows:", next.RequeueAfter > 0)
	}

	runPass()
	runPass()
	check(cluster.Delete(ctx, store))
	runPass()

	// Output:
	// identity: chose k7
	// another pass follows: true
	// volume: made k7
	// another pass follows: false
	// volume: removed k7
	// another pass follows: false
}
