package scope

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
)

// EnsureCreated ends the pass only for a faulty selector, so that no quota is removed for a slip of the pen.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	selector, err := policyrules.Selector(cc.Object)
	if err != nil {
		status.Namespaces, status.Tenants = 0, 0
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "spec.namespaceSelector: %w. Until it is fixed, the rules apply nowhere", err)
	}
	cc.Report(check(cc.Object.Spec))
	cc.Report(checkResources(cc.Object.Spec.Defaults.Resources))
	cc.Report(r.checkPriorityClass(ctx, cc))
	var namespaces corev1.NamespaceList
	var stores v1alpha1.DataStoreList
	var tenants v1alpha1.TenantClusterList
	if err := errors.Join(r.config.Reader.List(ctx, &namespaces, client.MatchingLabelsSelector{Selector: selector}, client.UnsafeDisableDeepCopy),
		r.config.Reader.List(ctx, &tenants, client.UnsafeDisableDeepCopy), r.config.Reader.List(ctx, &stores)); err != nil {
		return microerror.Mask(err)
	}
	allowed := func(store v1alpha1.DataStore) bool { return len(policyrules.Set{cc.Object}.Store(store.Name)) == 0 }
	if named := cc.Object.Spec.AllowedDataStores; len(named) > 0 && !slices.ContainsFunc(stores.Items, allowed) {
		cc.Report(chain.Invalid(v1alpha1.ReasonNoDataStore, "spec.allowedDataStores: there is no DataStore %s; correct the name, or create it",
			strings.Join(named, " or ")))
	}
	cc.Namespaces = sets.New[string]()
	for i := range namespaces.Items {
		if namespace := &namespaces.Items[i]; namespace.DeletionTimestamp == nil {
			cc.Namespaces.Insert(namespace.Name)
		}
	}
	status.Namespaces, status.Tenants = int32(len(cc.Namespaces)), 0
	for i := range tenants.Items {
		if cc.Namespaces.Has(tenants.Items[i].Namespace) {
			status.Tenants++
		}
	}
	return nil
}

// check finds what the CRD cannot.
func check(spec v1alpha1.TenantPolicySpec) error {
	if _, err := policyrules.Range(spec.AllowedVersions); err != nil {
		return chain.Invalid(v1alpha1.ReasonValidationFailed,
			`spec.allowedVersions: %q is not a range, and so allows no version; write one such as ">=1.33, <1.35"`, spec.AllowedVersions)
	}
	for i, hosts := range [][]string{spec.AllowedBackupHosts, spec.AllowedOIDCHosts, spec.AllowedWebhookHosts} {
		for _, entry := range hosts {
			if host, _ := policyrules.HostOf(entry); host == "" || strings.ContainsAny(strings.TrimPrefix(host, "*."), "*,") {
				return chain.Invalid(v1alpha1.ReasonValidationFailed, `spec.%s: %q is not a host, and so matches none; write one such as s3.example.com or "*.example.com"`,
					[]string{"allowedBackupHosts", "allowedOIDCHosts", "allowedWebhookHosts"}[i], entry)
			}
		}
	}
	for i, patterns := range [][]string{spec.AllowedSidecarImages, spec.AllowedPodAnnotations, spec.AllowedLabels} {
		for _, entry := range patterns {
			if strings.Contains(strings.TrimSuffix(strings.TrimSpace(entry), "*"), "*") {
				return chain.Invalid(v1alpha1.ReasonValidationFailed, "spec.%s: %q matches nothing, since only a final * is a wildcard; spell out the start",
					[]string{"allowedSidecarImages", "allowedPodAnnotations", "allowedLabels"}[i], entry)
			}
		}
	}
	if errs := metav1validation.ValidateLabels(spec.Defaults.NodeSelector, field.NewPath("spec", "defaults", "nodeSelector")); len(errs) > 0 {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "%w", errs[0])
	}
	return nil
}

// EnsureDeleted leaves the policy with no namespace.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
