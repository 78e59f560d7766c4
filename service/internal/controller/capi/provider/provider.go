// Package provider holds what the three controllers of Cluster API's kinds share.
package provider

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/events"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/optional"
)

const workers = 4

// Controller describes one of them.
type Controller[T chain.Object, C any] struct {
	Name       string
	NewObject  func() T
	NewContext func(*chain.Pass[T]) C
	Resources  controlloop.Resources[C]
	Summarize  func(C)
	// Watches are those beside the one on the kind itself.
	Watches []optional.Watch
}

// Setup has the controller run while Cluster API is installed.
func (c Controller[T, C]) Setup(mgr manager.Manager, kinds *optional.Kinds, objects owned.Objects) error {
	runner, err := c.Runner(objects, mgr.GetEventRecorder(owned.Manager), time.Now)
	if err != nil {
		return err
	}
	adopted := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !equality.Semantic.DeepEqual(e.ObjectOld.GetOwnerReferences(), e.ObjectNew.GetOwnerReferences())
	}}
	self := optional.Watch{
		Kind: c.NewObject(), Requests: optional.Self, Filter: predicate.Or(controlloop.IgnoreStatus(), predicate.LabelChangedPredicate{}, adopted),
	}
	kinds.Control(mgr, c.Name, controlloop.Options(workers), runner, append(c.Watches, self)...)
	return nil
}

// Runner returns the chain's runner.
func (c Controller[T, C]) Runner(objects owned.Objects, recorder events.EventRecorder, now func() time.Time) (reconcile.Reconciler, error) {
	return controlloop.NewRunner(objects, c.Resources, chain.Config[T, C]{
		Name:            c.Name,
		Finalizer:       "berth.dev/" + c.Name,
		NewContext:      c.NewContext,
		PausedBy:        clusterapi.PausedByCluster[T](objects.Client),
		Summarize:       c.Summarize,
		SummarizePaused: func(object T) { chain.MarkUnobserved(object) },
		Now:             now,
		StatusWritten:   controlloop.Record(recorder, controlloop.ReadyEvents[T]("Reconcile")),
	})
}

// OfCluster maps a Cluster, its tenant, or an object with its label, to that Cluster's objects of one kind.
func OfCluster(reader client.Reader, empty client.ObjectList) handler.MapFunc {
	return func(ctx context.Context, changed client.Object) []reconcile.Request {
		cluster := clusterapi.ClusterName(changed)
		switch changed.(type) {
		case *clusterv1.Cluster, *v1alpha1.TenantCluster:
			cluster = changed.GetName()
		}
		if cluster == "" {
			return nil
		}
		return controlloop.Matching(ctx, reader, empty.DeepCopyObject().(client.ObjectList),
			func(object client.Object) bool { return clusterapi.ClusterName(object) == cluster }, client.InNamespace(changed.GetNamespace()))
	}
}
