package datastore

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/locator"
	"berth.dev/berth/service/internal/store/etcd"
)

// EnsureCreated never ends the pass: a tenant whose store is down still gets its other objects kept.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.grant(ctx, cc); err != nil {
		cc.Failed(v1alpha1.ConditionDataStoreReady, err)
		return nil
	}
	cc.StoreReady = true
	placement := cc.Object.Status.DataStore
	cc.Done(v1alpha1.ConditionDataStoreReady, fmt.Sprintf("The data is in DataStore %s, under %s.", placement.Name, placement.Prefix))
	return nil
}

func (r *Resource) grant(ctx context.Context, cc *controllercontext.Context) error {
	name := cc.Object.Status.DataStore.Name
	var object v1alpha1.DataStore
	if err := r.config.Records.Objects.Client.Get(ctx, client.ObjectKey{Name: name}, &object); apierrors.IsNotFound(err) {
		return etcd.Missing(name)
	} else if err != nil {
		return microerror.Mask(err)
	}
	store, err := r.config.Stores.Open(ctx, &object)
	if err != nil {
		return err
	}
	if err := r.verify(ctx, cc); err != nil {
		return err
	}
	cc.Store = store
	if err := etcd.Unavailable(&object); err != nil {
		return err
	}
	// An API server that serves is proof enough of its user, unless other pods replace it, which may need more rights.
	// A restore makes the user itself, in whichever store it fills.
	if cc.Holds(v1alpha1.ConditionDataStoreReady) && tenantstate.Serves(cc.Object).Name != "" && !cc.Workload.Mixed() || cc.Hold != nil {
		return nil
	}
	// Started on an empty store, the control plane would have every node stop its pods.
	if cc.Record != nil && cc.Record.Version != "" {
		if recorded, err := store.Find(ctx, cc.Name()); err != nil {
			return err
		} else if recorded == "" {
			return locator.Lost(name)
		}
	}
	return store.Grant(ctx, cc.Name(), cc.Object.Status.ID)
}

// verify looks for the data of a tenant that has run and is about to start. Without a store in the context, no pod does.
func (r *Resource) verify(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil || cc.Record.Version == "" || cc.Stopped() || len(cc.Workload.Pods) > 0 {
		return nil
	}
	return locator.Locator{Records: r.config.Records, Stores: r.config.Stores}.Verify(ctx, cc.Record)
}

// EnsureDeleted does nothing: cleanup erases the data, once the pods are gone.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
