package storeaccess

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
)

// EnsureCreated never ends the pass. A pod that starts too early waits for its store.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil {
		return nil
	}
	if err := errors.Join(r.name(ctx, cc), r.admit(ctx, cc)); err != nil {
		cc.ReplaceDirect = false
		cc.Report(err)
	}
	return nil
}

// name is an alias, and not a Service with endpoints of its own: some network plugins cut the connections to an endpoint that is taken away.
func (r *Resource) name(ctx context.Context, cc *controllercontext.Context) error {
	domain, err := r.config.Domain(ctx)
	if err != nil {
		return err
	}
	proxy := storekey.ProxyHost(cc.Record.DataStore, r.config.Namespace) + "." + domain
	return owned.Apply(ctx, r.config.Objects, key.StoreServiceOwner(cc.Object), &corev1.Service{
		ObjectMeta: key.StoreService(cc.Object, r.config.Namespace),
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: proxy},
	})
}

// admit leaves the record to a restore or a move that is under way. While a pod is ready, it asks the store only about a change.
func (r *Resource) admit(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.StoreReady || cc.Hold != nil || cc.Record.MovingTo != "" {
		return nil
	}
	terms := cc.Terms(cc.Record)
	digest := naming.Digest(16, cc.Record.DataStore, terms)
	if last, _ := r.admitted.Load(cc.Object.UID); last == digest && len(cc.Workload.Ready()) > 0 {
		return nil
	}
	r.admitted.Delete(cc.Object.UID)
	err := cc.Store.Admit(ctx, cc.Record.ID, terms)
	if err == nil {
		r.admitted.Store(cc.Object.UID, digest)
	}
	return err
}

// EnsureDeleted leaves the name and the record to cleanup, since the pods need both until they have stopped.
func (r *Resource) EnsureDeleted(_ context.Context, cc *controllercontext.Context) error {
	r.admitted.Delete(cc.Object.UID)
	return nil
}
