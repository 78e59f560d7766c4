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
	"berth.dev/berth/service/internal/store/proxyca"
)

// EnsureCreated never ends the pass: a tenant whose store is down still gets its other objects kept.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.claim(ctx, cc); err != nil {
		cc.Failed(v1alpha1.ConditionDataStoreReady, err)
		return nil
	}
	cc.StoreReady = true
	placement := cc.Object.Status.DataStore
	cc.Done(v1alpha1.ConditionDataStoreReady, fmt.Sprintf("The data is in DataStore %s, under %s.", placement.Name, placement.Prefix))
	return nil
}

func (r *Resource) claim(ctx context.Context, cc *controllercontext.Context) error {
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
	if cc.ProxyCA, err = proxyca.Ensure(ctx, r.config.Records.Objects, r.config.Records.Namespace, cc.Now); err != nil {
		return err
	}
	cc.Store, cc.DataStore = store, &object
	if err := etcd.Unavailable(&object); err != nil {
		return err
	}
	// An API server that serves is proof enough of its data. A restore or a move makes the claim itself, in the store that it fills.
	if cc.Holds(v1alpha1.ConditionDataStoreReady) && tenantstate.Serves(cc.Object).Name != "" || cc.Hold != nil || cc.Record != nil && cc.Record.MovingTo != "" {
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
	return store.Claim(ctx, cc.Name(), cc.Object.Status.ID)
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
