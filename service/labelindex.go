package service

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// indexedLabel returns the label by which each pass over a tenant lists a kind, or "". The cache would look at all objects of the kind for that.
func indexedLabel(kind any) string {
	switch kind.(type) {
	case *corev1.Secret, *corev1.SecretList, *v1alpha1.DeletedTenant, *v1alpha1.DeletedTenantList:
		return tenantrecord.AsideLabel
	case *corev1.Pod, *corev1.PodList:
		return v1alpha1.TenantIDLabel
	case *corev1.Service, *corev1.ServiceList:
		return v1alpha1.LoadBalancerOfLabel
	default:
		return ""
	}
}

// indexLabels returns a client of the cache that finds objects by those labels through an index.
func indexLabels(ctx context.Context, cache client.FieldIndexer, cached client.Client) (client.Client, error) {
	var err error
	for _, kind := range []client.Object{&corev1.Secret{}, &v1alpha1.DeletedTenant{}, &corev1.Pod{}, &corev1.Service{}} {
		label := indexedLabel(kind)
		err = errors.Join(err, cache.IndexField(ctx, kind, label, func(object client.Object) []string {
			if value, has := object.GetLabels()[label]; has {
				return []string{value}
			}
			return nil
		}))
	}
	return labelIndex{cached}, err
}

type labelIndex struct{ client.Client }

// List implements [client.Reader].
func (c labelIndex) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	all := new(client.ListOptions).ApplyOptions(options)
	if label := indexedLabel(list); all.LabelSelector != nil && all.FieldSelector == nil {
		if value, exact := all.LabelSelector.RequiresExactMatch(label); exact {
			client.MatchingFields{label: value}.ApplyToList(all)
		}
	}
	return c.Client.List(ctx, list, all)
}
