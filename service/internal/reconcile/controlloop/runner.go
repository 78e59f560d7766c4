package controlloop

import (
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/owned"
)

// NewRunner returns the runner of a chain, with the settings filled in that all of Berth's kinds share.
func NewRunner[T chain.Object, C any](objects owned.Objects, steps Resources[C], config chain.Config[T, C]) (reconcile.Reconciler, error) {
	if steps.Err != nil {
		return nil, steps.Err
	}
	config.Client, config.LiveReader, config.Resources, config.PauseAnnotations = objects.Client, objects.Live, steps.List, tenantstate.PauseAnnotations
	config.NewObject = func() T { return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T) }
	return chain.New(config)
}
