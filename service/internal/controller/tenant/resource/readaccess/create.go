package readaccess

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
)

// EnsureCreated fills cc.Accesses.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil {
		return nil
	}
	var list v1alpha1.TenantAccessList
	if err := r.config.Objects.Client.List(ctx, &list, client.InNamespace(cc.Object.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return microerror.Mask(err)
	}
	live := slices.DeleteFunc(list.Items, func(a v1alpha1.TenantAccess) bool {
		return a.Spec.ClusterName != cc.Object.Name || a.DeletionTimestamp != nil || !cc.Now.Before(accesskey.End(&a))
	})
	slices.SortFunc(live, func(a, b v1alpha1.TenantAccess) int { return cmp.Compare(a.Name, b.Name) })
	found := controllercontext.Accesses{Roles: map[string]string{}}
	for i := range live {
		access := &live[i]
		issued, err := accesskey.Issued(ctx, r.config.Objects.Client, access, cc.Record)
		if err != nil {
			return err
		} else if issued == nil {
			continue
		}
		if found.CAs = append(found.CAs, issued[accesskey.CA]...); access.Spec.ClusterRole != "" {
			found.Roles[accesskey.Group(access)] = access.Spec.ClusterRole
		}
		// One that has been accepted before needs only the file, which the next pod reads.
		if access.Status.CredentialID == "" && !tenantstate.Annotated(access) && !meta.IsStatusConditionTrue(access.Status.Conditions, v1alpha1.ConditionStalled) {
			found.Awaited = access.Name
		}
	}
	cc.Accesses = found
	return nil
}

// EnsureDeleted does nothing: the pods and their Secret are removed.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
