// Package foreign watches objects that Berth did not make, such as the Secrets that a spec names.
// The operator's cache has none of them. This one has their names alone.
package foreign

import (
	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Names is a cache of names.
type Names struct{ cache cache.Cache }

// Setup adds the cache to a manager.
func Setup(mgr manager.Manager) (*Names, error) {
	names, err := cache.New(mgr.GetConfig(), cache.Options{
		HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(), DefaultTransform: nameOnly,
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

// Source tells events of each change of an object of a kind of the core group.
func (n *Names) Source(kind string, events handler.EventHandler) source.Source {
	object := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
	// A controller starts with a pass over all of its objects anyway.
	changes := predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}
	return source.Kind[client.Object](n.cache, object, events, changes, predicate.ResourceVersionChangedPredicate{})
}
