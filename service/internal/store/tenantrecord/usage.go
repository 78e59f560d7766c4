package tenantrecord

import (
	"context"
	"encoding/json"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Usage lists the tenants of a store, each as namespace/name.
type Usage struct {
	// Live have a TenantCluster. Retained have only data and keys, with or without an end.
	Live, Retained sets.Set[string]
	// KeptBytes is the size of all kept data, as it was last measured.
	KeptBytes int64
}

// Usage finds the tenants of a store, in the cache.
func (k Records) Usage(ctx context.Context, store string) (Usage, error) {
	var tenants v1alpha1.TenantClusterList
	if err := k.Objects.Client.List(ctx, &tenants, client.UnsafeDisableDeepCopy); err != nil {
		return Usage{}, microerror.Mask(err)
	}
	var secrets corev1.SecretList
	err := k.Objects.Client.List(ctx, &secrets, client.InNamespace(k.Namespace), client.MatchingLabels(Selector(store)), client.UnsafeDisableDeepCopy)
	if err != nil {
		return Usage{}, microerror.Mask(err)
	}

	usage := Usage{Live: sets.New[string](), Retained: sets.New[string]()}
	for i := range tenants.Items {
		if tenant := &tenants.Items[i]; tenant.Status.DataStore.Name == store {
			usage.Live.Insert(client.ObjectKeyFromObject(tenant).String())
		}
	}
	for i := range secrets.Items {
		secret := &secrets.Items[i]
		// A damaged record still stands for data, under the Secret's own name.
		record := Record{Description: Description{Namespace: k.Namespace, Name: secret.Name}}
		_ = json.Unmarshal(secret.Data[recordKey], &record.Description)
		if json.Unmarshal(secret.Data[keptKey], &record.Kept) == nil && record.Kept != nil {
			usage.KeptBytes += record.Kept.Bytes
		}
		name := record.Tenant()
		if record.Kept != nil && record.Kept.Cause == v1alpha1.KeptDeleted {
			name = record.AsideName()
		}
		if !usage.Live.Has(name.String()) {
			usage.Retained.Insert(name.String())
		}
	}
	return usage, nil
}
