package keyring

import (
	"context"
	"encoding/json"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Usage lists the tenants of a store, each as namespace/name.
type Usage struct {
	// Live have a TenantCluster. Retained have only data and keys.
	Live, Retained sets.Set[string]
}

// Usage finds the tenants of a store, in the cache.
func (k Keyrings) Usage(ctx context.Context, store string) (Usage, error) {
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
		// A damaged keyring still stands for data, under the Secret's own name.
		record := Record{Namespace: k.Namespace, Name: secrets.Items[i].Name}
		_ = json.Unmarshal(secrets.Items[i].Data[recordKey], &record)
		if name := (types.NamespacedName{Namespace: record.Namespace, Name: record.Name}).String(); !usage.Live.Has(name) {
			usage.Retained.Insert(name)
		}
	}
	return usage, nil
}
