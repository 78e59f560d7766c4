package gateway

import (
	"context"
	"errors"

	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const targetIndex = "target"

// directory is what the management cluster last said of tenants and their pods.
type directory struct {
	routes cache.Store
	pods   cache.Indexer
}

func podsIndexers() cache.Indexers {
	return cache.Indexers{targetIndex: func(item any) ([]string, error) { return []string{string(item.(*pods).target)}, nil }}
}

// followDirectory keeps a directory current until ctx ends. ready fails until it has been filled once.
func followDirectory(ctx context.Context, tenants, slices rest.Interface) (d *directory, ready func() error) {
	routes, tenantWatch := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(tenants, "tenantclusters", metav1.NamespaceAll, fields.Everything()),
		ObjectType:    &v1alpha1.TenantCluster{},
		Transform:     condense(routeOf),
		Handler:       cache.ResourceEventHandlerFuncs{},
	})
	// Kubernetes copies a Service's labels to its slices.
	ofTenants := func(options *metav1.ListOptions) {
		options.LabelSelector = v1alpha1.TenantIDLabel + "," + discoveryv1.LabelManagedBy + "=endpointslice-controller.k8s.io"
	}
	pods, sliceWatch := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewFilteredListWatchFromClient(slices, "endpointslices", metav1.NamespaceAll, ofTenants),
		ObjectType:    &discoveryv1.EndpointSlice{},
		Transform:     condense(podsOf),
		Indexers:      podsIndexers(),
		Handler:       cache.ResourceEventHandlerFuncs{},
	})
	go tenantWatch.RunWithContext(ctx)
	go sliceWatch.RunWithContext(ctx)
	return &directory{routes: routes, pods: pods.(cache.Indexer)}, func() error {
		if !tenantWatch.HasSynced() || !sliceWatch.HasSynced() {
			return errors.New("the gateway has yet to read the tenants")
		}
		return nil
	}
}

// condense may be given its own results again.
func condense[Whole, Kept any](keep func(Whole) Kept) cache.TransformFunc {
	return func(item any) (any, error) {
		if whole, ok := item.(Whole); ok {
			return keep(whole), nil
		}
		return item, nil
	}
}

// route returns nil unless NAMESPACE/NAME is a tenant of the gateway.
func (d *directory) route(tenant string) *route {
	item, _, _ := d.routes.GetByKey(tenant) // A store in memory has no errors.
	if r, ok := item.(*route); ok && r.id != "" {
		return r
	}
	return nil
}

func (d *directory) addresses(t target) (ready, unready []string) {
	items, _ := d.pods.ByIndex(targetIndex, string(t)) // The index exists.
	for _, item := range items {
		ready, unready = append(ready, item.(*pods).ready...), append(unready, item.(*pods).unready...)
	}
	return ready, unready
}
