package tenantrecord

import (
	"context"
	"encoding/json"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
)

// movingToLabel has the ID of the store to which a record's tenant is moving.
const movingToLabel = "berth.dev/moving-to"

// Usage lists the tenants of a store, each as namespace/name.
type Usage struct {
	// Live have a TenantCluster. Retained have only data and keys, with or without an end.
	Live, Retained sets.Set[string]
	// KeptBytes is the size of all kept data, as it was last measured.
	KeptBytes int64
	// Direct counts the live tenants that do not use the proxy yet.
	Direct int32
}

// Usage finds the tenants of a store, in the cache.
func (k Records) Usage(ctx context.Context, store string) (Usage, error) {
	var tenants v1alpha1.TenantClusterList
	if err := k.Objects.Client.List(ctx, &tenants, client.UnsafeDisableDeepCopy); err != nil {
		return Usage{}, microerror.Mask(err)
	}
	secrets, err := k.list(ctx, Selector(store))
	if err != nil {
		return Usage{}, err
	}
	arriving, err := k.list(ctx, map[string]string{movingToLabel: storekey.ID(store)})
	if err != nil {
		return Usage{}, err
	}

	usage, direct := Usage{Live: sets.New[string](), Retained: sets.New[string]()}, sets.New[string]()
	for i := range tenants.Items {
		if tenant := &tenants.Items[i]; tenant.Status.DataStore.Name == store {
			usage.Live.Insert(client.ObjectKeyFromObject(tenant).String())
			// This counts only for a tenant that has lost its record.
			if components := tenant.Status.Components; components.Revision != 0 || components.AdoptedInputs != "" {
				direct.Insert(client.ObjectKeyFromObject(tenant).String())
			}
		}
	}
	for i := range arriving {
		usage.Live.Insert(k.skim(&arriving[i]).Tenant().String())
	}
	for i := range secrets {
		record := k.skim(&secrets[i])
		name := record.Tenant()
		if record.Kept != nil {
			usage.KeptBytes += record.Kept.Bytes
		} else if direct.Delete(name.String()); record.Direct() {
			direct.Insert(name.String())
		}
		if record.Kept != nil && record.Kept.Cause == v1alpha1.KeptDeleted {
			name = record.AsideName()
		}
		if !usage.Live.Has(name.String()) {
			usage.Retained.Insert(name.String())
		}
	}
	usage.Direct = int32(direct.Len())
	return usage, nil
}

// OfID describes every record of an ID. A damaged one has no more than its Secret's name.
func (k Records) OfID(ctx context.Context, id string) (records []Description, err error) {
	secrets, err := k.list(ctx, owner(id).Labels(map[string]string{owned.ComponentLabel: Component}))
	for i := range secrets {
		records = append(records, k.skim(&secrets[i]).Description)
	}
	return records, err
}

func (k Records) list(ctx context.Context, selector map[string]string) ([]corev1.Secret, error) {
	var secrets corev1.SecretList
	err := k.Objects.Client.List(ctx, &secrets, client.InNamespace(k.Namespace), client.MatchingLabels(selector), client.UnsafeDisableDeepCopy)
	return secrets.Items, microerror.Mask(err)
}

// skim takes a damaged record too, since that still stands for data. It then has the Secret's own name.
func (k Records) skim(secret *corev1.Secret) *Record {
	record := &Record{Description: Description{Namespace: k.Namespace, Name: secret.Name}, Keys: secret.Data}
	_, _ = json.Unmarshal(secret.Data[recordKey], &record.Description), json.Unmarshal(secret.Data[keptKey], &record.Kept)
	return record
}
