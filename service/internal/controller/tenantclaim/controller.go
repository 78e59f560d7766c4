// Package tenantclaim is the TenantClaim controller. chain.go lists what it does.
package tenantclaim

import (
	"fmt"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/costlabel"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/teamrole"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/ttl"
)

const (
	name    = "tenantclaim"
	workers = 4
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	// CostLabels are copied from a claim to its tenant.
	CostLabels costlabel.Keys
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	runner, err := controlloop.NewRunner(config.Objects, resources(config), chain.Config[*v1alpha1.TenantClaim, *controllercontext.Context]{
		Name:            name,
		Finalizer:       "berth.dev/claim",
		NewContext:      controllercontext.New,
		Summarize:       summarize,
		SummarizePaused: func(object *v1alpha1.TenantClaim) { chain.MarkUnobserved(object) },
		StatusWritten:   controlloop.Record(mgr.GetEventRecorder(owned.Manager), transitions),
	})
	if err != nil {
		return err
	}
	claims := func(concerns func(*v1alpha1.TenantClaim, client.Object) bool) handler.EventHandler {
		return controlloop.Concerned(config.Objects.Client, &v1alpha1.TenantClaimList{}, concerns)
	}
	waiting := claims(func(claim *v1alpha1.TenantClaim, _ client.Object) bool { return claim.Status.TenantName == "" })
	edited := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return microerror.Mask(controlloop.For(mgr, name, workers, &v1alpha1.TenantClaim{}).
		Watches(&v1alpha1.TenantCluster{}, claims(ofTenant), builder.WithPredicates(predicate.NewPredicateFuncs(func(t client.Object) bool {
			return tenantstate.Pooled(t)
		}))).
		Watches(&v1alpha1.TenantPool{}, waiting).
		// One that goes, pauses or is refused leaves its turn to the next.
		Watches(&v1alpha1.TenantClaim{}, waiting).
		Watches(&v1alpha1.TenantPolicy{}, waiting, edited).
		Watches(&v1alpha1.TenantTemplate{}, waiting, edited).
		Watches(&rbacv1.Role{}, claims(func(claim *v1alpha1.TenantClaim, _ client.Object) bool {
			return !meta.IsStatusConditionTrue(claim.Status.Conditions, v1alpha1.ConditionReady)
		}), builder.WithPredicates(teamrole.Changes())).
		Complete(runner))
}

func ofTenant(claim *v1alpha1.TenantClaim, tenant client.Object) bool {
	marks := tenant.GetLabels()
	return marks[v1alpha1.TenantClaimLabel] == string(claim.UID) || claim.Status.TenantName == "" && marks[v1alpha1.TenantPoolLabel] == claim.Spec.PoolName
}

func summarize(cc *controllercontext.Context) {
	status := &cc.Object.Status
	// A pass that has deleted the claim has not looked at the tenant.
	if status.ObservedGeneration = cc.Object.Generation; !cc.Outcome().Cancelled {
		controlloop.SetReady(cc.Pass, fmt.Sprintf("The claim has tenant %s. Its kubeconfig is in Secret %s.", status.TenantName, status.KubeconfigSecretName))
	}
}

var notable = map[string]map[string]string{
	v1alpha1.ConditionExpiring: ttl.Events,
	v1alpha1.ConditionStalled: {
		v1alpha1.ReasonPoolNotFound: corev1.EventTypeWarning, v1alpha1.ReasonTenantNotFound: corev1.EventTypeWarning,
		v1alpha1.ReasonPolicyViolated: corev1.EventTypeWarning,
	},
}

func transitions(before, after *v1alpha1.TenantClaim) []controlloop.Event {
	return controlloop.ReasonEvents(before, after, notable)
}
