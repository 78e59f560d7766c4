package check

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

var kinds = []string{
	"TenantCluster", "DataStore", "TenantBackup", "TenantRestore", "Host", "NodePool", "FleetRollout", "TenantPolicy", "DeletedTenant",
	"TenantTemplate", "TenantPool", "TenantClaim", "TenantAccess",
}

func (f *facts) missingKinds() []string {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
		return slices.ContainsFunc(f.kinds.value.APIResources, func(r metav1.APIResource) bool { return r.Kind == kind })
	})
}

// notInstalled tells a cluster without Berth from one with a broken Berth.
func (f *facts) notInstalled() bool {
	return f.kinds.err == nil && len(f.missingKinds()) == len(kinds) && len(f.operators.value.Items) == 0
}

func (f *facts) checkKinds() result {
	const s subject = "CRDs"
	if f.kinds.err != nil {
		return s.is(unknown, "%v", f.kinds.err)
	}
	if missing := f.missingKinds(); len(missing) > 0 {
		return s.is(fail, "%s lacks %s; run helm upgrade to restore the CRDs", v1alpha1.GroupVersion, strings.Join(missing, ", "))
	}
	return s.is(pass, "%s is served", v1alpha1.GroupVersion)
}

func (f *facts) checkOperators() []result {
	const s subject = "Operator"
	switch {
	case f.operators.err != nil:
		return []result{s.is(unknown, "%v", f.operators.err)}
	case len(f.operators.value.Items) == 0:
		return []result{s.is(fail, "no Deployment found, so nothing looks after tenants; install it with: %s", kube.InstallCommand)}
	}
	var results []result
	for _, operator := range f.operators.value.Items {
		name := operator.Namespace + "/" + operator.Name
		release := cmp.Or(operator.Labels[versionLabel], "unknown")
		switch {
		case operator.Spec.Replicas != nil && *operator.Spec.Replicas == 0:
			results = append(results, s.is(fail, "%s (release %s) is scaled to zero; scale it up", name, release))
		case operator.Status.AvailableReplicas == 0:
			results = append(results, s.is(fail, "%s (release %s) has no available pod; look at the pods in namespace %s", name, release, operator.Namespace))
		case troubled(operator):
			results = append(results,
				s.is(warn, "%s (release %s) runs, but some of its pods do not; look at the pods in namespace %s", name, release, operator.Namespace))
		default:
			results = append(results, s.is(pass, "%s (release %s) is available", name, release))
		}
	}
	return results
}

func troubled(operator appsv1.Deployment) bool {
	return slices.ContainsFunc(operator.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return (c.Type == appsv1.DeploymentAvailable || c.Type == appsv1.DeploymentProgressing) && c.Status == corev1.ConditionFalse
	})
}

func (f *facts) checkPolicies() result {
	const s subject = "Admission"
	switch {
	case f.policies.err != nil:
		return s.is(unknown, "%v", f.policies.err)
	case len(f.policies.value.Items) == 0:
		return s.is(fail, "Berth's ValidatingAdmissionPolicies are missing, so the deletion of a protected tenant is not refused; run helm upgrade to restore them")
	}
	return s.is(pass, "ValidatingAdmissionPolicies present: %d", len(f.policies.value.Items))
}
