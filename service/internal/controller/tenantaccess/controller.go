// Package tenantaccess is the TenantAccess controller. chain.go lists what it does, and the package accesskey says how a credential works.
package tenantaccess

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/teamrole"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
)

const (
	name    = "tenantaccess"
	workers = 4
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	// Namespace is Berth's own.
	Namespace string
}

// Setup adds the controller to a manager. Its checks end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, config Config) error {
	changed, wake := controlloop.Wakeups(ctx)
	checks := jobs.New[struct{}](ctx, jobs.Unlimited, changed)
	stop := func(access types.NamespacedName) { checks.Stop(access) }
	runner, err := controlloop.NewRunner(config.Objects, resources(config, checks), chain.Config[*v1alpha1.TenantAccess, *controllercontext.Context]{
		Name:            name,
		Finalizer:       "berth.dev/access",
		NewContext:      controllercontext.New,
		Summarize:       summarize,
		SummarizePaused: func(object *v1alpha1.TenantAccess) { chain.MarkUnobserved(object) },
		StatusWritten:   controlloop.Record(mgr.GetEventRecorder(owned.Manager), controlloop.ReadyEvents[*v1alpha1.TenantAccess]("Grant")),
		Gone:            stop,
		Paused:          stop,
	})
	if err != nil {
		return err
	}
	accesses := func(concerns func(*v1alpha1.TenantAccess, client.Object) bool) handler.EventHandler {
		return controlloop.Concerned(config.Objects.Client, &v1alpha1.TenantAccessList{}, concerns)
	}
	unready := accesses(func(access *v1alpha1.TenantAccess, _ client.Object) bool {
		return !meta.IsStatusConditionTrue(access.Status.Conditions, v1alpha1.ConditionReady)
	})
	return microerror.Mask(controlloop.For(mgr, name, workers, &v1alpha1.TenantAccess{}).
		WatchesRawSource(wake).
		Owns(&corev1.Secret{}).
		// A tenant's status follows its pods, its address and the rotations of its keys.
		Watches(&v1alpha1.TenantCluster{}, accesses(func(access *v1alpha1.TenantAccess, tenant client.Object) bool {
			return access.Spec.ClusterName == tenant.GetName()
		})).
		Watches(&v1alpha1.TenantPolicy{}, unready, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&rbacv1.Role{}, unready, builder.WithPredicates(teamrole.Changes())).
		Complete(runner))
}

func summarize(cc *controllercontext.Context) {
	access := cc.Object
	access.Status.ObservedGeneration = access.Generation
	// Nothing is under way once the time is up.
	if cause := controlloop.CauseOf(cc.Outcome().First(chain.ClassWaiting)); cause.Reason == v1alpha1.ReasonExpired {
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
		controlloop.SetProgress(cc.Pass, controlloop.Cause{}, controlloop.Cause{})
		return
	}
	controlloop.SetReady(cc.Pass, fmt.Sprintf("Tenant %s accepts the kubeconfig in Secret %s.", access.Spec.ClusterName, access.Status.KubeconfigSecretName))
}
