package quotas

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
)

// EnsureDeleted removes every quota of the policy.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	return r.prune(ctx, cc.Object, nil)
}

func (r *Resource) prune(ctx context.Context, policy *v1alpha1.TenantPolicy, keep sets.Set[types.NamespacedName]) error {
	var list corev1.ResourceQuotaList
	err := r.config.Objects.Client.List(ctx, &list, client.MatchingLabels(owner(policy).Labels(nil)))
	for i := 0; err == nil && i < len(list.Items); i++ {
		if quota := &list.Items[i]; !keep.Has(client.ObjectKeyFromObject(quota)) {
			err = r.config.Objects.Delete(ctx, owner(policy), quota)
		}
	}
	return microerror.Mask(err)
}
