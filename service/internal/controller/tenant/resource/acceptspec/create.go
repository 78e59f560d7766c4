package acceptspec

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/kube/policies"
)

// EnsureCreated fills cc.Policies and cc.Spec.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	status := &cc.Object.Status
	if cc.Policies, err = policies.Of(ctx, r.config.Objects, cc.Object.Namespace); err != nil {
		return err
	}
	if err := r.accept(ctx, cc); err != nil {
		return err
	}
	status.DNSServiceIP = key.DNSServiceIP(cc.Spec.Network)
	return nil
}

// accept lets a tenant that has been Ready run on by its last valid spec.
func (r *Resource) accept(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	last := lastAccepted(cc.Object)

	spec, err := r.withAuditPolicy(ctx, cc)
	if err = cmp.Or(cc.TemplateFault, err); err == nil {
		spec.Version = target(cc.Object, r.past(cc).Highest)
		spec, err = validation.Accept(spec)
	}
	changed := !equality.Semantic.DeepEqual(spec, last)
	if err == nil {
		err = validation.Change(spec, r.past(cc))
	}
	if err == nil {
		kept := key.Kept(spec.Endpoint, status.Endpoint, cc.History().Started())
		err = validation.Gateway(cc.Object.Name, spec.Endpoint, r.config.Gateway, kept.Host != "")
	}
	if err == nil && cc.Object.Namespace == r.config.Namespace {
		err = chain.Invalid(v1alpha1.ReasonValidationFailed, "namespace %s is Berth's own, and holds the keys of every tenant; "+
			"create the tenant in another, from a backup if it has data", cc.Object.Namespace)
	}
	if err == nil && changed {
		err = validation.Resources(spec)
	}
	if err == nil {
		err = r.checkVolumes(ctx, cc, spec)
	}
	if err != nil && cc.TemplateFault == nil && cc.Object.Spec.TemplateName != "" {
		err = fmt.Errorf("%w. What the tenant leaves out comes from TenantTemplate %s", err, cc.Object.Spec.TemplateName)
	}
	switch {
	case err == nil:
		err = r.admit(ctx, cc, spec, last)
	case len(cc.Policies) > 0:
		cc.SetCondition(v1alpha1.ConditionWithinPolicy, metav1.ConditionUnknown, v1alpha1.ReasonValidationFailed,
			"The spec is invalid, so it has not been compared with the policies.")
	default:
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionWithinPolicy)
	}
	if err != nil {
		if last == nil || !cc.History().Started() {
			return err
		}
		cc.Report(fmt.Errorf("%w. The tenant runs on by its last valid spec", err))
		// A leaked kubeconfig must not outlive a mistake elsewhere in the spec.
		revocations := &last.Certificates.Rotation.Kubeconfigs
		*revocations = max(*revocations, tenantstate.Asked(cc.Object).Certificates.Rotation.Kubeconfigs)
		cc.Spec, cc.SpecRefused = policyrules.WithDefaults(last, status.PolicyDefaults), true
		return nil
	}

	if changed {
		raw, err := json.Marshal(spec)
		if err != nil {
			return microerror.Mask(err)
		}
		// No pod that has yet to be adopted runs by this spec.
		status.AcceptedSpec, status.Components.Revision = &runtime.RawExtension{Raw: raw}, 0
	}

	refresh := cc.Object.Annotations[v1alpha1.RefreshComponentsAnnotation]
	// Taking back a target that never ran is no move.
	moving := last == nil || last.Version != spec.Version && spec.Version != status.Version
	if moving || !cc.History().Started() || refresh != "" && refresh != status.Components.Refresh {
		status.Components = r.config.Components
		status.Components.Refresh = refresh
		status.PolicyDefaults = cc.Policies.Defaults()
	}
	cc.Spec = policyrules.WithDefaults(spec, status.PolicyDefaults)
	return nil
}

// target is the version to accept. A rollout cannot know, when it takes one back, that its first pod has just started.
func target(tenant *v1alpha1.TenantCluster, highest string) string {
	switch version := tenantstate.Target(tenant); {
	case tenantstate.Minimum(tenant) == "":
		return tenantstate.AskedVersion(tenant)
	case kubeversion.Minor(version) < kubeversion.Minor(highest):
		return highest
	default:
		return version
	}
}

// lastAccepted validates again, since a status is not to be trusted more than a spec.
func lastAccepted(tenant *v1alpha1.TenantCluster) *v1alpha1.TenantClusterSpec {
	stored := tenantstate.Accepted(tenant)
	if stored == nil {
		return nil
	}
	spec, _ := validation.AcceptStored(stored)
	return spec
}

func (r *Resource) past(cc *controllercontext.Context) validation.Past {
	status := cc.Object.Status
	past := validation.Past{Highest: status.Version, Releases: r.config.Releases}
	past.Serving = cc.History().Started() && status.Phase != v1alpha1.TenantHibernated
	if record := cc.Record; record != nil {
		past.Network, past.Highest, past.KMS = &record.Network, record.Version, record.KMS
	}
	return past
}

// EnsureDeleted does nothing: a deletion needs no valid spec.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
