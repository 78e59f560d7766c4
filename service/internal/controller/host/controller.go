// Package host is the Host controller. chain.go lists what it does.
package host

import (
	"time"

	"github.com/giantswarm/microerror"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/host/controllercontext"
	"berth.dev/berth/service/internal/controller/host/resource/heartbeat"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const (
	name      = "host"
	finalizer = "berth.dev/host"
	workers   = 8
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	// Mirror is used by hosts that name none.
	Mirror string
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	runner, err := newRunner(config, mgr.GetEventRecorder(owned.Manager), time.Now)
	if err != nil {
		return err
	}
	claimed := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !equality.Semantic.DeepEqual(e.ObjectOld.(*v1alpha1.Host).Status.Claim, e.ObjectNew.(*v1alpha1.Host).Status.Claim)
	}}
	return microerror.Mask(builder.ControllerManagedBy(mgr).Named(name).WithOptions(controlloop.Options(workers)).
		For(&v1alpha1.Host{}, builder.WithPredicates(predicate.Or(controlloop.IgnoreStatus(), claimed))).
		Owns(&coordinationv1.Lease{}).Owns(&corev1.ServiceAccount{}).Owns(&rbacv1.Role{}).Owns(&rbacv1.RoleBinding{}).Owns(&corev1.Secret{}).
		Complete(runner))
}

func newRunner(config Config, recorder events.EventRecorder, now func() time.Time) (reconcile.Reconciler, error) {
	pulses := &heartbeat.Pulses{}
	return controlloop.NewRunner(config.Objects, resources(config, pulses), chain.Config[*v1alpha1.Host, *controllercontext.Context]{
		Name:            name,
		Finalizer:       finalizer,
		NewContext:      controllercontext.New,
		Summarize:       summarize,
		SummarizePaused: func(host *v1alpha1.Host) { chain.MarkUnobserved(host) },
		Gone:            pulses.Forget,
		Now:             now,
		StatusWritten:   controlloop.Record(recorder, controlloop.ReadyEvents[*v1alpha1.Host]("Observe")),
	})
}
