package trust

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/teamrole"
	"berth.dev/berth/service/internal/tenantapi"
)

// EnsureCreated asks once for each credential. A pod that starts later reads the present file.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	access, id := cc.Object, accesskey.CredentialID(cc.Issued)
	if access.Status.CredentialID != id {
		serving := slices.DeleteFunc(slices.Clone(cc.Pods), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil || !podhealth.Of(&pod).Ready })
		if stalled := cc.Condition(v1alpha1.ConditionStalled); len(serving) == 0 && stalled.Reason == v1alpha1.ReasonRoleNotFound {
			// The tenant would otherwise be woken again and again.
			return chain.Invalid(stalled.Reason, "%s", stalled.Message)
		} else if len(serving) == 0 && tenantstate.Hibernated(cc.Tenant) {
			return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "tenant %s is hibernated; the credential is ready after berth wake", cc.Tenant.Name)
		} else if len(serving) == 0 {
			return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for tenant %s to serve; its phase is %s", cc.Tenant.Name, cc.Tenant.Status.Phase)
		}
		servers, ca, spec, group := serversOf(cc, serving), pki.CommonName(cc.Issued[accesskey.CA]), access.Spec, accesskey.Group(access)
		if err := r.await(cc, "grant "+id, cc.Condition(v1alpha1.ConditionReady).LastTransitionTime.Time, func(ctx context.Context) error {
			if err := r.accept(ctx, servers, ca); err != nil || spec.ClusterRole == "" {
				return err
			}
			return r.bound(ctx, servers[0], spec, group)
		}); err != nil {
			return err
		}
		access.Status.CredentialID = id
	}
	return teamrole.AwaitReadable(ctx, r.config.Objects, access.Namespace, access.Status.KubeconfigSecretName)
}

func (r *Resource) accept(ctx context.Context, servers []tenantapi.Access, ca string) error {
	for _, server := range servers {
		if names, err := r.config.Servers.ClientCAs(ctx, server); err != nil {
			return chain.Waiting(v1alpha1.ReasonAPIUnreachable, "an API server of the tenant cannot be asked: %w", err)
		} else if !slices.Contains(names, ca) {
			return chain.Waiting(v1alpha1.ReasonProvisioning, "waiting for the API servers to accept the credential: %w", errStaleFile)
		}
	}
	return nil
}

func (r *Resource) bound(ctx context.Context, server tenantapi.Access, spec v1alpha1.TenantAccessSpec, binding string) error {
	hasRole, err := r.config.Servers.HasRBAC(ctx, server, "clusterroles", spec.ClusterRole)
	if err == nil && !hasRole {
		return chain.Invalid(v1alpha1.ReasonRoleNotFound,
			"tenant %s has no ClusterRole %s; create it there, or make a TenantAccess with another, such as view or edit",
			spec.ClusterName, spec.ClusterRole)
	}
	if err == nil {
		hasRole, err = r.config.Servers.HasRBAC(ctx, server, "clusterrolebindings", binding)
	}
	if err != nil {
		return chain.Waiting(v1alpha1.ReasonAPIUnreachable, "an API server of the tenant cannot be asked: %w", err)
	} else if !hasRole {
		return chain.Waiting(v1alpha1.ReasonProvisioning, "waiting for the role to be bound; if that lasts, see the tenant's condition AccessReady")
	}
	return nil
}
