// Package foreign watches objects that Berth did not make, such as the Secrets that a spec names.
// The operator's cache has none of them. This one has their names alone.
package foreign

import (
	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"berth.dev/berth/service/internal/kube/owned"
)

var inOwnCache = map[string]client.Object{"Secret": &corev1.Secret{}, "Service": &corev1.Service{}}

// Names is a cache of names.
type Names struct{ cache cache.Cache }

// Setup adds the cache to a manager.
func Setup(mgr manager.Manager) (*Names, error) {
	notOwn, err := labels.Parse(owned.ManagedByLabel + "!=" + owned.Manager)
	if err != nil {
		return nil, microerror.Mask(err)
	}
	byKind := map[client.Object]cache.ByObject{}
	for kind := range inOwnCache {
		byKind[nameOf(kind)] = cache.ByObject{Label: notOwn}
	}
	names, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), DefaultTransform: nameOnly, ByObject: byKind,
	})
	if err == nil {
		err = mgr.Add(names)
	}
	return &Names{names}, microerror.Mask(err)
}

// nameOnly also drops the annotations, in which kubectl keeps a copy of a Secret's data.
func nameOnly(item any) (any, error) {
	if object, ok := item.(*metav1.PartialObjectMetadata); ok {
		object.ObjectMeta = metav1.ObjectMeta{Namespace: object.Namespace, Name: object.Name, ResourceVersion: object.ResourceVersion}
	}
	return item, nil
}

// Watch tells events of each change of an object of a kind of the core group. It finds Berth's own Secrets and Services in the operator's cache.
func (n *Names) Watch(b *builder.Builder, kind string, events handler.EventHandler) {
	// A controller starts with a pass over all of its objects anyway.
	later := predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}
	changes := predicate.And(later, predicate.ResourceVersionChangedPredicate{})
	b.WatchesRawSource(source.Kind[client.Object](n.cache, nameOf(kind), events, changes))
	if whole, ok := inOwnCache[kind]; ok {
		b.Watches(whole, events, builder.WithPredicates(changes))
	}
}

func nameOf(kind string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
}
