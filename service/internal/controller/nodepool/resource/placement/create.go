package placement

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/poolkey"
	"berth.dev/berth/service/internal/workers/spread"
)

// EnsureCreated claims before it lets go, so a pool that finds no better host keeps the one it has.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	groups := sortMembers(cc)
	cc.Report(groups.tooManyLost)
	if adopted, err := adopt(ctx, cc, max(poolkey.Replicas(cc.Object)-len(groups.kept), 0)); err != nil {
		return err
	} else if adopted > 0 {
		groups = sortMembers(cc)
	}
	if lacking := poolkey.Replicas(cc.Object) - len(groups.kept); lacking > 0 {
		if err := grow(ctx, cc, groups.kept, lacking); err != nil {
			return err
		}
		groups = sortMembers(cc)
	}
	for _, m := range replaced(cc, groups) {
		if err := cc.SetClaim(ctx, m.Host, m.Moved(v1alpha1.ClaimAbandoned, cc.Now)); err != nil {
			return err
		}
	}
	for _, m := range leaving(cc, groups) {
		if err := cc.SetClaim(ctx, m.Host, m.Moved(v1alpha1.ClaimLeaving, cc.Now)); err != nil {
			return err
		}
	}
	return nil
}

func grow(ctx context.Context, cc *controllercontext.Context, kept []controllercontext.Member, lacking int) error {
	offered, err := cc.Kind.Offer(ctx, cc, lacking)
	if err != nil {
		return err
	}
	var free []spread.Host
	byName := map[string]*v1alpha1.Host{}
	for _, host := range offered {
		free, byName[host.Name] = append(free, spread.Host{Name: host.Name, Domain: host.Spec.FailureDomain}), host
	}
	for _, chosen := range spread.Grow(weigh(kept), free, lacking) {
		host := byName[chosen.Name]
		if err := cc.SetClaim(ctx, host, newClaim(cc, host, hostkey.ClaimID(host, cc.Object.UID))); err != nil {
			return err
		}
	}
	return nil
}

func newClaim(cc *controllercontext.Context, host *v1alpha1.Host, id string) *v1alpha1.HostClaim {
	return &v1alpha1.HostClaim{
		ID: id, Owner: poolkey.Owner(cc.Object), ClusterName: cc.Tenant.Name, TenantID: cc.Tenant.Status.ID,
		Step: v1alpha1.ClaimJoining, Since: metav1.NewTime(cc.Now),
		NodeName: hostkey.NodeName(host), NodeLabels: poolkey.NodeLabels(cc.Object, host, id), NodeTaints: cc.Taints,
		Version: cc.Object.Status.Version, Template: cc.Template,
	}
}

// EnsureDeleted has no choice to make, since every host leaves.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
