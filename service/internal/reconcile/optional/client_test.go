package optional

import (
	"context"
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestKindsThatAreNotServedReadAsAbsent(t *testing.T) {
	for name, c := range map[string]struct {
		live           error
		absent, failed bool
	}{
		"never installed": {&meta.NoKindMatchError{}, true, false},
		"removed since":   {apierrors.NewNotFound(schema.GroupResource{}, ""), true, false},
		"an outage":       {errors.New("simulated outage"), false, true},
	} {
		w := ft.NewWorld(t)
		w.Start()
		w.Objects.Live = interceptor.NewClient(w.Direct, interceptor.Funcs{
			Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
				return c.live
			},
			List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error { return c.live },
		})
		routed := (&Kinds{Objects: []client.Object{&clusterv1.Cluster{}}}).Route(w.Objects).Client
		name, key := name+": not found, list failed, own kind", client.ObjectKeyFromObject(w.Tenant)
		testenv.Equal(t, name, []bool{c.absent, c.failed, true}, []bool{
			apierrors.IsNotFound(routed.Get(t.Context(), key, &clusterv1.Cluster{})),
			routed.List(t.Context(), &clusterv1.MachineList{}) != nil,
			routed.Get(t.Context(), key, w.Tenant) == nil,
		})
	}
}
