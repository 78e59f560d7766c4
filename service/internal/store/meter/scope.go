package meter

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// ScopeOf returns what counts towards a tenant's quota: all that it can write, but for the data that its restores have replaced.
func ScopeOf(ctx context.Context, records tenantrecord.Records, tenant types.NamespacedName, id string, place v1alpha1.Placement) (etcd.Scope, error) {
	aside, err := records.Aside(ctx, tenant)
	scope := etcd.Scope{ID: id}
	for _, record := range aside {
		if record.ID == id && record.DataStore == place.Name && record.Prefix != place.Prefix {
			scope.Kept = append(scope.Kept, record.Prefix)
		}
	}
	slices.Sort(scope.Kept)
	return scope, err
}

// ReadOnly reports whether a tenant is so far over its quota that the store must take none of its writes.
func ReadOnly(used, quota int64) bool { return 2*used >= 3*quota }
