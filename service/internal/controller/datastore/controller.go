// Package datastore is the DataStore controller. chain.go lists what it does.
package datastore

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
)

const (
	name      = "datastore"
	finalizer = "berth.dev/datastore"
	workers   = 8
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores
	// Namespace is Berth's own, where managed stores run.
	Namespace string
	// Image is etcd's, and Berth is Berth's own.
	Image string
	Berth podspec.Image
	// AssignedUserIDs says that the cluster gives each pod its user.
	AssignedUserIDs bool `config:"optional"`
}

// Setup adds the controller to a manager.
func Setup(ctx context.Context, mgr manager.Manager, config Config) error {
	// A store with a task under way is looked at every second, so its end needs no wakeup.
	maintenance := jobs.New[struct{}](ctx, jobs.Unlimited, func(types.NamespacedName) {})
	runner, err := newRunner(config, maintenance, mgr.GetEventRecorder(owned.Manager))
	if err != nil {
		return err
	}
	return watch(mgr, runner)
}

func newRunner(config Config, maintenance jobs.Jobs[struct{}], recorder events.EventRecorder) (reconcile.Reconciler, error) {
	if err := requirement.Check(config); err != nil {
		return nil, err
	}
	return controlloop.NewRunner(config.Objects, resources(config, maintenance), chain.Config[*v1alpha1.DataStore, *controllercontext.Context]{
		Name:            name,
		Finalizer:       finalizer,
		NewContext:      controllercontext.New,
		SummarizePaused: func(store *v1alpha1.DataStore) { chain.MarkUnobserved(store) },
		Summarize:       summarize,
		Gone:            func(store types.NamespacedName) { config.Stores.Close(store.Name) },
		Paused:          func(store types.NamespacedName) { maintenance.Stop(store) },
		StatusWritten:   controlloop.Record(recorder, transitions),
	})
}
