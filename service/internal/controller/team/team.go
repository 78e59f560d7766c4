// Package team gives the holders of the role berth-team the rights that a fixed role cannot name: to read the kubeconfigs of their
// claims and accesses, and the policies and templates that concern them, and to use all of a maxQuota.
// It is a plain reconciler, since a namespace is not Berth's to hold.
package team

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/kube/teamrole"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const name = "team"

type reconciler struct{ objects owned.Objects }

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, objects owned.Objects) error {
	when := func(concerns func(client.Object) bool) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
			if !concerns(object) {
				return nil
			}
			namespace := cmp.Or(object.GetNamespace(), object.GetLabels()[v1alpha1.TeamLabel])
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: namespace}}}
		})
	}
	labelled := func(label string) handler.EventHandler {
		return when(func(object client.Object) bool { return object.GetLabels()[label] != "" })
	}
	everyTeam := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		bindings := controlloop.Matching(ctx, objects.Client, &rbacv1.RoleBindingList{}, teamrole.Grants)
		for i := range bindings {
			bindings[i].NamespacedName = client.ObjectKey{Name: bindings[i].Namespace}
		}
		return bindings
	})
	relabelled, edited := builder.WithPredicates(predicate.LabelChangedPredicate{}), builder.WithPredicates(predicate.GenerationChangedPredicate{})
	b := builder.ControllerManagedBy(mgr).Named(name).WithOptions(controlloop.Options(2)).
		Watches(&rbacv1.RoleBinding{}, when(func(object client.Object) bool { return teamrole.Grants(object.(*rbacv1.RoleBinding)) })).
		Watches(&corev1.Namespace{}, &handler.EnqueueRequestForObject{}, relabelled).
		Watches(&corev1.Secret{}, labelled(v1alpha1.AccessIDLabel), relabelled).
		Watches(&v1alpha1.TenantCluster{}, labelled(v1alpha1.TenantClaimLabel), relabelled).
		Watches(&v1alpha1.TenantPolicy{}, everyTeam, edited).
		Watches(&v1alpha1.TenantTemplate{}, everyTeam, edited)
	for _, kind := range objectsOf("") {
		b.Watches(kind, labelled(v1alpha1.TeamLabel))
	}
	return microerror.Mask(b.Complete(reconciler{objects}))
}

// Reconcile takes the name of a namespace.
func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	err := r.ensure(ctx, request.Name)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return reconcile.Result{RequeueAfter: 10 * time.Millisecond}, nil
	} else if fault := chain.Classify(err); fault != nil && fault.Class == chain.ClassWaiting {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, err
}

func (r reconciler) ensure(ctx context.Context, namespace string) (err error) {
	owner, t := owned.Owner{Label: v1alpha1.TeamLabel, ID: namespace}, team{namespace: namespace}
	if t.members, err = teamrole.Members(ctx, r.objects.Client, namespace); err != nil {
		return err
	} else if len(t.members) == 0 {
		return r.remove(ctx, owner)
	}
	if t.secrets, err = r.secrets(ctx, namespace); err != nil {
		return err
	}
	if err := r.readPolicies(ctx, &t); err != nil {
		return err
	}
	for _, object := range desired(t) {
		if err := owned.Apply(ctx, r.objects, owner, object); err != nil {
			return err
		}
	}
	return nil
}

// remove looks only in the cache, since most namespaces have no team.
func (r reconciler) remove(ctx context.Context, owner owned.Owner) error {
	for _, object := range slices.Backward(objectsOf(owner.ID)) {
		err := r.objects.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
		if err == nil {
			err = r.objects.Delete(ctx, owner, object)
		}
		if client.IgnoreNotFound(err) != nil {
			return microerror.Mask(err)
		}
	}
	return nil
}

// secrets goes by the Secrets that Berth has made, and not by what a claim or an access names: such a name could be another Secret's.
func (r reconciler) secrets(ctx context.Context, namespace string) (names []string, err error) {
	var secrets corev1.SecretList
	var tenants v1alpha1.TenantClusterList
	err = errors.Join(
		r.objects.Client.List(ctx, &secrets, client.InNamespace(namespace), client.HasLabels{v1alpha1.AccessIDLabel}, client.UnsafeDisableDeepCopy),
		r.objects.Client.List(ctx, &tenants, client.InNamespace(namespace), client.HasLabels{v1alpha1.TenantClaimLabel}, client.UnsafeDisableDeepCopy))
	for i := range secrets.Items {
		names = append(names, secrets.Items[i].Name)
	}
	for i := range tenants.Items {
		if secret := tenants.Items[i].Status.KubeconfigSecretName; secret != "" {
			names = append(names, secret)
		}
	}
	return names, microerror.Mask(err)
}

// readPolicies fills in the policies that bind a team, and the templates that they allow.
func (r reconciler) readPolicies(ctx context.Context, t *team) error {
	set, err := policies.Of(ctx, r.objects, t.namespace)
	if err != nil {
		return err
	}
	for _, policy := range set {
		t.policies, t.capped = append(t.policies, policy.Name), t.capped || policy.Spec.MaxQuota != nil
	}
	var templates v1alpha1.TenantTemplateList
	err = r.objects.Client.List(ctx, &templates, client.UnsafeDisableDeepCopy)
	for i := range templates.Items {
		if template := templates.Items[i].Name; len(set.Template(template)) == 0 {
			t.templates = append(t.templates, template)
		}
	}
	return microerror.Mask(err)
}
