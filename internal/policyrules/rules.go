// Package policyrules judges tenants by TenantPolicies, as pure functions, for both the operator and the commands.
package policyrules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Set holds the policies of one namespace, in order of name.
type Set []*v1alpha1.TenantPolicy

// Select returns the policies that apply to a namespace. One whose selector is faulty selects none.
func Select(policies []v1alpha1.TenantPolicy, namespaceLabels map[string]string) (set Set) {
	for i := range policies {
		if selector, err := Selector(&policies[i]); err == nil && policies[i].DeletionTimestamp == nil && selector.Matches(labels.Set(namespaceLabels)) {
			set = append(set, &policies[i])
		}
	}
	slices.SortFunc(set, func(a, b *v1alpha1.TenantPolicy) int { return cmp.Compare(a.Name, b.Name) })
	return set
}

// Selector returns a policy's selector of namespaces.
func Selector(policy *v1alpha1.TenantPolicy) (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(cmp.Or(policy.Spec.NamespaceSelector, &metav1.LabelSelector{}))
}

// Violation is one thing that one rule forbids. Two are equal if they are about the same setting.
type Violation struct {
	// Policy is empty if the thing needs a policy that allows it, and there is none.
	Policy, Rule string
	// What is forbidden, and Allowed is the rule's value.
	What, Allowed string
	// value tells settings apart, and is not shown since it may be a secret.
	value string
}

func (v Violation) String() string {
	if v.Policy == "" {
		return fmt.Sprintf("No TenantPolicy of this namespace allows %s; ask the platform's admin to list it in %s", v.What, v.Rule)
	}
	return fmt.Sprintf("TenantPolicy %s does not allow %s (%s: %s)", v.Policy, v.What, v.Rule, v.Allowed)
}

// listed returns a violation for each policy that has a list, in which nothing matches.
func (s Set) listed(rule, what string, list func(*v1alpha1.TenantPolicySpec) []string, allows func(entry string) bool) (found []Violation) {
	for _, policy := range s {
		entries := list(&policy.Spec)
		if len(entries) > 0 && !slices.ContainsFunc(entries, func(entry string) bool { return allows(normal(entry)) }) {
			found = append(found, Violation{Policy: policy.Name, Rule: rule, What: what, Allowed: shown(entries)})
		}
	}
	return found
}

func normal(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// Spec returns what a spec breaks, but for the rules of [Set.Life]. store is the DataStore that holds the tenant, if it has been placed.
func (s Set) Spec(spec *v1alpha1.TenantClusterSpec, store string) []Violation {
	found := slices.Concat(s.Template(spec.TemplateName), s.sizes(spec), s.records(spec), s.endpointType(spec.Endpoint.Type),
		s.extraArgs(&spec.ControlPlane), s.pods(spec))
	// A template need not have a version.
	if spec.Version != "" {
		found = append(s.Version(spec.Version), found...)
	}
	if store = cmp.Or(spec.DataStore.Name, store); store != "" {
		found = append(found, s.Store(store)...)
	}
	if destination := spec.Backup.Destination; destination != nil {
		found = append(found, s.Bucket(destination.S3)...)
	}
	for _, provider := range spec.Authentication.OIDC {
		found = append(found,
			s.host("allowedOIDCHosts", "the OIDC issuer", provider.IssuerURL, func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedOIDCHosts })...)
	}
	if webhook := spec.Authorization.Webhook; webhook != nil {
		found = append(found,
			s.host("allowedWebhookHosts", "the authorization webhook", webhook.URL, func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedWebhookHosts })...)
	}
	return found
}

// Range parses allowedVersions. It returns nil for an empty one.
func Range(text string) (*semver.Constraints, error) {
	if text = normal(text); text == "" {
		return nil, nil
	}
	return semver.NewConstraint(text)
}

// Version judges a Kubernetes version. A range that cannot be read allows none.
func (s Set) Version(version string) (found []Violation) {
	parsed, unreadable := semver.NewVersion(version)
	for _, policy := range s {
		if allowed, err := Range(policy.Spec.AllowedVersions); err != nil || allowed != nil && (unreadable != nil || !allowed.Check(parsed)) {
			found = append(found, Violation{
				Policy: policy.Name, Rule: "allowedVersions", What: "version " + version, Allowed: strings.TrimSpace(policy.Spec.AllowedVersions),
			})
		}
	}
	return found
}

// Store judges a DataStore.
func (s Set) Store(name string) []Violation {
	return s.listed("allowedDataStores", "DataStore "+name, func(p *v1alpha1.TenantPolicySpec) []string { return p.AllowedDataStores },
		func(entry string) bool { return entry == name })
}

// Place judges being a namespace's nth tenant.
func (s Set) Place(n int) (found []Violation) {
	for _, policy := range s {
		if limit := policy.Spec.MaxTenants; limit != nil && n > int(*limit) {
			found = append(found, Violation{Policy: policy.Name, Rule: "maxTenants", What: "a further tenant in this namespace", Allowed: fmt.Sprint(*limit)})
		}
	}
	return found
}

func (s Set) endpointType(chosen v1alpha1.EndpointType) []Violation {
	return s.listed("allowedEndpointTypes", "an endpoint of type "+string(chosen), func(p *v1alpha1.TenantPolicySpec) (names []string) {
		for _, name := range p.AllowedEndpointTypes {
			names = append(names, string(name))
		}
		return names
	}, func(entry string) bool { return entry == normal(string(chosen)) })
}

func (s Set) extraArgs(plane *v1alpha1.ControlPlane) (found []Violation) {
	flag := func(name string) string { return strings.ReplaceAll(strings.TrimLeft(normal(name), "-"), "_", "-") }
	for _, policy := range s {
		spec, rule, allowed := policy.Spec, "allowedExtraArgs", shown(policy.Spec.AllowedExtraArgs)
		if *cmp.Or(spec.AllowExtraArgs, new(allowed == "")) {
			continue
		} else if allowed == "" {
			rule, allowed = "allowExtraArgs", "false"
		}
		for i, component := range []v1alpha1.Component{plane.APIServer, plane.ControllerManager, plane.Scheduler} {
			for _, arg := range component.ExtraArgs {
				if !slices.ContainsFunc(spec.AllowedExtraArgs, func(entry string) bool { return flag(entry) == flag(arg.Name) }) {
					what := fmt.Sprintf("the flag --%s of %s", flag(arg.Name), []string{"apiServer", "controllerManager", "scheduler"}[i])
					found = append(found, Violation{Policy: policy.Name, Rule: rule, What: what, Allowed: allowed, value: arg.Value})
				}
			}
		}
	}
	return found
}
