package service

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

type listRecorder struct {
	client.Client
	got client.ListOptions
}

func (r *listRecorder) List(_ context.Context, _ client.ObjectList, options ...client.ListOption) error {
	r.got.ApplyOptions(options)
	return nil
}

func TestLabelIndexNarrowsAListAndKeepsItsOptions(t *testing.T) {
	ofTenant := client.MatchingLabels{v1alpha1.TenantIDLabel: "a", "b": "c"}
	for name, c := range map[string]struct {
		list   client.ObjectList
		labels client.MatchingLabels
		fields string
	}{
		"an indexed label": {&corev1.PodList{}, ofTenant, v1alpha1.TenantIDLabel + "=a"},
		"another label":    {&corev1.PodList{}, client.MatchingLabels{"b": "c"}, ""},
		"another kind":     {&corev1.ServiceList{}, ofTenant, ""},
	} {
		cache := &listRecorder{}
		err := labelIndex{cache}.List(t.Context(), c.list, client.InNamespace("team"), c.labels)
		got := cache.got.AsListOptions()
		want := []string{"team", new(client.ListOptions).ApplyOptions([]client.ListOption{c.labels}).LabelSelector.String(), c.fields}
		if diff := cmp.Diff(want, []string{cache.got.Namespace, got.LabelSelector, got.FieldSelector}); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}
