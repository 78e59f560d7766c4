package policy

import (
	"context"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// teamRight is the one that only the role berth-team has.
const teamRight = "tenantclusters/team-fields"

// find returns the policies of the cluster's namespace, and the templates that they all allow, each in order of name.
func find(ctx context.Context, cluster *kube.Cluster) (policyrules.Set, []v1alpha1.TenantTemplate, error) {
	var namespace corev1.Namespace
	unlabelled := cluster.Get(ctx, client.ObjectKey{Name: cluster.Namespace}, &namespace)
	if unlabelled != nil && !apierrors.IsForbidden(unlabelled) {
		return nil, nil, cluster.Explain(unlabelled)
	}
	var policies v1alpha1.TenantPolicyList
	var templates v1alpha1.TenantTemplateList
	err := unlabelled
	for _, list := range []client.ObjectList{&policies, &templates} {
		if err == nil {
			err = cluster.List(ctx, list)
		}
	}
	if apierrors.IsForbidden(err) {
		policies.Items, templates.Items, err = findAsTeam(ctx, cluster, err)
	}
	if err != nil {
		return nil, nil, cluster.Explain(err)
	}

	set := policyrules.Select(policies.Items, namespace.Labels)
	if unlabelled != nil {
		set = mayBind(policies.Items, cluster.Namespace)
	}
	return set, slices.DeleteFunc(templates.Items, func(template v1alpha1.TenantTemplate) bool {
		return slices.ContainsFunc(set, func(policy *v1alpha1.TenantPolicy) bool {
			return len(policy.Spec.AllowedTemplates) > 0 && !slices.Contains(policy.Spec.AllowedTemplates, template.Name)
		})
	}), nil
}

// findAsTeam gets what the user's rights name. Whoever is in no team here gets refusal, since finding nothing would prove nothing.
func findAsTeam(ctx context.Context, cluster *kube.Cluster, refusal error) ([]v1alpha1.TenantPolicy, []v1alpha1.TenantTemplate, error) {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: cluster.Namespace}}
	if err := cluster.Create(ctx, review); err != nil {
		return nil, nil, err
	}
	rules := slices.DeleteFunc(review.Status.ResourceRules, func(rule authorizationv1.ResourceRule) bool {
		return !slices.Contains(rule.APIGroups, v1alpha1.GroupVersion.Group)
	})
	if !slices.ContainsFunc(rules, func(rule authorizationv1.ResourceRule) bool { return slices.Contains(rule.Resources, teamRight) }) {
		return nil, nil, fmt.Errorf("you do not have the role %s in namespace %q (name another with -n), and %w", v1alpha1.TeamRole, cluster.Namespace, refusal)
	}
	policies, err := getNamed[v1alpha1.TenantPolicy](ctx, cluster, rules, "tenantpolicies")
	if err != nil {
		return nil, nil, err
	}
	templates, err := getNamed[v1alpha1.TenantTemplate](ctx, cluster, rules, "tenanttemplates")
	return policies, templates, err
}

func getNamed[T any, P interface {
	*T
	client.Object
}](ctx context.Context, cluster *kube.Cluster, rules []authorizationv1.ResourceRule, resource string) (objects []T, err error) {
	var names []string
	for _, rule := range rules {
		if slices.Contains(rule.Resources, resource) && slices.Contains(rule.Verbs, "get") {
			names = append(names, rule.ResourceNames...)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		var object T
		if err := cluster.Get(ctx, client.ObjectKey{Name: name}, P(&object)); err == nil {
			objects = append(objects, object)
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return objects, nil
}

// mayBind goes by the one label of a namespace that is known without reading it. A member of two teams can read the policies of both.
func mayBind(policies []v1alpha1.TenantPolicy, namespace string) (set policyrules.Set) {
	for i := range policies {
		selector, err := policyrules.Selector(&policies[i])
		if err != nil || policies[i].DeletionTimestamp != nil {
			continue
		}
		requirements, _ := selector.Requirements()
		if !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
			return r.Key() == corev1.LabelMetadataName && !r.Matches(labels.Set{corev1.LabelMetadataName: namespace})
		}) {
			set = append(set, &policies[i])
		}
	}
	return set
}
