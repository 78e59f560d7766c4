// Package tenanttemplate is the TenantTemplate controller. chain.go lists what it does. Each tenant takes up its template itself.
package tenanttemplate

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenanttemplate/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const name = "tenanttemplate"

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	// Accept validates the spec of a tenant.
	Accept func(*v1alpha1.TenantClusterSpec) (*v1alpha1.TenantClusterSpec, error)
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	runner, err := controlloop.NewRunner(config.Objects, resources(config), chain.Config[*v1alpha1.TenantTemplate, *controllercontext.Context]{
		Name:            name,
		Finalizer:       "berth.dev/template",
		NewContext:      controllercontext.New,
		Summarize:       summarize,
		SummarizePaused: func(object *v1alpha1.TenantTemplate) { chain.MarkUnobserved(object) },
		StatusWritten:   controlloop.Record(mgr.GetEventRecorder(owned.Manager), controlloop.ReadyEvents[*v1alpha1.TenantTemplate]("Reconcile")),
	})
	if err != nil {
		return err
	}
	named := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, tenant client.Object) []reconcile.Request {
		if template := tenant.(*v1alpha1.TenantCluster).Spec.TemplateName; template != "" {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: template}}}
		}
		return nil
	})
	return microerror.Mask(controlloop.For(mgr, name, 1, &v1alpha1.TenantTemplate{}).
		Watches(&v1alpha1.TenantCluster{}, named, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(*v1alpha1.TenantCluster), e.ObjectNew.(*v1alpha1.TenantCluster)
			return before.Spec.TemplateName != after.Spec.TemplateName ||
				after.Status.Template != nil && !tenantstate.HasRevision(before, after.Status.Template.Revision)
		}})).
		Complete(runner))
}

func summarize(cc *controllercontext.Context) {
	status, message := &cc.Object.Status, "The template is valid."
	if status.ObservedGeneration = cc.Object.Generation; status.OutdatedTenants > 0 {
		message += fmt.Sprintf(" %d of its tenants have another revision; bring them this one with berth rollout start --template %s.",
			status.OutdatedTenants, cc.Object.Name)
	}
	controlloop.SetReady(cc.Pass, message)
}
