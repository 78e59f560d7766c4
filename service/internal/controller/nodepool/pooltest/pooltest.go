// Package pooltest begins passes over the pool of a simulated world.
package pooltest

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/workerstest"
)

// Observed returns the context that poolstatus leaves for the later resources.
func Observed(w *workerstest.World) *controllercontext.Context {
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Pool, w.Now))
	cc.Tenant, cc.Nodes, cc.Labels, cc.Taints = w.Tenant, w.Workers.Nodes(types.NamespacedName{}), w.Pool.Spec.NodeLabels, w.Pool.Spec.NodeTaints
	var err error
	cc.Selector, err = metav1.LabelSelectorAsSelector(cmp.Or(w.Pool.Spec.Hosts.Selector, &metav1.LabelSelector{}))
	w.Must(err)
	cc.Hosts, err = w.Claims.Hosts(context.Background(), workerstest.Namespace)
	w.Must(err)
	return cc
}
