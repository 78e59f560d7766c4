// Package pooltest begins passes over the pool of a simulated world.
package pooltest

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/kind/hosts"
	"berth.dev/berth/service/internal/controller/nodepool/kind/pods"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/workers/workerstest"
)

// Kinds returns the kinds of worker, for a world that has been started.
func Kinds(w *workerstest.World) (ofHosts, ofPods controllercontext.Kind) {
	return hosts.Kind{Objects: w.Objects, Claims: w.Claims}, pods.Kind{Objects: w.Objects}
}

// Observed returns the context that poolstatus and acceptspec leave for the later resources.
func Observed(w *workerstest.World) *controllercontext.Context {
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Pool, w.Now))
	cc.Tenant, cc.Nodes, cc.Labels, cc.Taints = w.Tenant, w.Workers.Nodes(types.NamespacedName{}), w.Pool.Spec.NodeLabels, w.Pool.Spec.NodeTaints
	var err error
	cc.Selector, err = metav1.LabelSelectorAsSelector(cmp.Or(w.Pool.Spec.Hosts.Selector, &metav1.LabelSelector{}))
	w.Must(err)
	ofHosts, ofPods := Kinds(w)
	if cc.Kind = ofHosts; cc.RunsNodes() {
		cc.Kind = ofPods
	}
	if cc.RunsNodes() && w.Tenant != nil {
		cc.Template = nodespec.Template(w.Pool, w.Tenant)
	}
	w.Must(cc.Kind.Observe(context.Background(), cc))
	return cc
}

// Writing returns a call for a table, whose state is the writes that a method makes.
func Writing(method func(*workerstest.World) func(context.Context, *controllercontext.Context) error) func(*workerstest.World) ([]string, []*chain.Error) {
	return func(w *workerstest.World) ([]string, []*chain.Error) {
		errs := workerstest.Call(w, Observed(w), method(w))
		return w.Writes(), errs
	}
}
