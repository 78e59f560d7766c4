package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Query selects objects of one kind. A Namespace, Name or Labels that is unset selects all.
type Query struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
	Labels    labels.Selector
}

// Find lists the objects that the query selects.
func (c *Cluster) Find(ctx context.Context, query Query) (*unstructured.UnstructuredList, error) {
	list := query.list()
	if err := c.List(ctx, list, query.options("")); err != nil {
		return nil, err
	}
	return list, nil
}

func (q Query) list() *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(q.Kind.GroupVersion().WithKind(q.Kind.Kind + "List"))
	return list
}

func (q Query) options(resourceVersion string) *client.ListOptions {
	options := &client.ListOptions{
		Namespace:     q.Namespace,
		LabelSelector: q.Labels,
		Raw:           &metav1.ListOptions{ResourceVersion: resourceVersion},
	}
	if q.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name)
	}
	return options
}
