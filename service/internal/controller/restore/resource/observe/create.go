package observe

import (
	"context"
	"strings"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
)

// EnsureCreated believes the keyring over the status: a status can be forged, or be a write behind.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	if at := status.RetryAt; at != nil && cc.Now.Before(at.Time) {
		cc.Delayed = true
		cc.RequeueAfter(at.Sub(cc.Now))
		cc.CancelReconciliation()
		return nil
	}
	if err := r.observe(ctx, cc); err != nil {
		return err
	}
	if !cc.Held() || status.Finished() && !cc.Switched() {
		return nil
	}
	status.DataStore, status.PreviousDataStore = cc.Hold().Target, cc.Hold().Previous
	switch {
	case cc.Switched():
		return cc.Enter(ctx, v1alpha1.RestoreStarting)
	case status.Step == v1alpha1.RestoreCopying:
		return cc.Enter(ctx, v1alpha1.RestoreCopying)
	default:
		return cc.Enter(ctx, v1alpha1.RestoreStopping)
	}
}

func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) (err error) {
	name := cc.TenantName()
	if problems := validation.IsDNS1123Subdomain(name.Name); len(problems) > 0 {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "spec.clusterName: %q cannot name a TenantCluster: %s", name.Name, strings.Join(problems, "; "))
	}
	tenant := &v1alpha1.TenantCluster{}
	if found, err := r.get(ctx, name, tenant); err != nil {
		return err
	} else if found {
		cc.Tenant = tenant
	}
	if cc.Record, err = r.config.Records.Get(ctx, name); err != nil {
		return err
	}
	// A keyring that is put aside is copied before it is removed, so in this order it is seen at least once.
	if cc.Aside, err = r.config.Records.Aside(ctx, name); err != nil || cc.Hold() == nil || cc.Held() {
		return err
	}
	var holder v1alpha1.TenantRestore
	found, err := r.get(ctx, types.NamespacedName{Namespace: name.Namespace, Name: cc.Hold().Name}, &holder)
	cc.Orphaned = err == nil && (!found || holder.UID != cc.Hold().UID)
	return err
}

func (r *Resource) get(ctx context.Context, name types.NamespacedName, object client.Object) (bool, error) {
	err := r.config.Objects.Live.Get(ctx, name, object)
	return err == nil, microerror.Mask(client.IgnoreNotFound(err))
}
