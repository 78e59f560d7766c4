// Package tenantpool is the TenantPool controller. chain.go lists what it does.
package tenantpool

import (
	"context"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	"berth.dev/berth/service/internal/kube/costlabel"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/poolplan"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const (
	name    = "tenantpool"
	workers = 2
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	// CostLabels are copied from a pool to its tenants.
	CostLabels costlabel.Keys
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	runner, err := controlloop.NewRunner(config.Objects, resources(config), chain.Config[*v1alpha1.TenantPool, *controllercontext.Context]{
		Name:            name,
		Finalizer:       "berth.dev/tenant-pool",
		NewContext:      controllercontext.New,
		Summarize:       summarize,
		SummarizePaused: func(object *v1alpha1.TenantPool) { chain.MarkUnobserved(object) },
		StatusWritten:   controlloop.Record(mgr.GetEventRecorder(owned.Manager), transitions),
	})
	if err != nil {
		return err
	}
	named := func(pool func(client.Object) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
			if pool(object) == "" {
				return nil
			}
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: pool(object)}}}
		})
	}
	usesTemplate := controlloop.Concerned(config.Objects.Client, &v1alpha1.TenantPoolList{}, func(pool *v1alpha1.TenantPool, template client.Object) bool {
		return pool.Spec.TemplateName == template.GetName()
	})
	return microerror.Mask(controlloop.For(mgr, name, workers, &v1alpha1.TenantPool{}).
		Watches(&v1alpha1.TenantCluster{}, named(func(tenant client.Object) string { return tenant.GetLabels()[v1alpha1.TenantPoolLabel] })).
		Watches(&v1alpha1.TenantClaim{}, named(func(claim client.Object) string { return claim.(*v1alpha1.TenantClaim).Spec.PoolName })).
		Watches(&v1alpha1.TenantTemplate{}, usesTemplate, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Complete(runner))
}

func summarize(cc *controllercontext.Context) {
	cc.Object.Status.ObservedGeneration = cc.Object.Generation
	controlloop.SetReady(cc.Pass, fmt.Sprintf("%d of %d tenants are ready.", cc.Object.Status.Ready, poolplan.Size(cc.Object)))
}

// transitions leaves out the refilling that follows each claim.
func transitions(before, after *v1alpha1.TenantPool) []controlloop.Event {
	return slices.DeleteFunc(controlloop.ReadyEvents[*v1alpha1.TenantPool]("Reconcile")(before, after), func(e controlloop.Event) bool {
		return e.Reason == v1alpha1.ReasonProvisioning || e.Reason == v1alpha1.ReasonAvailable
	})
}
