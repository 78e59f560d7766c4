// Package hosts is the kind of worker that is a machine with Berth's agent.
package hosts

import (
	"context"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/workers/claims"
	"berth.dev/berth/service/internal/workers/hostkey"
)

// Kind implements [controllercontext.Kind] with the Hosts of a pool's namespace.
type Kind struct {
	Objects owned.Objects
	Claims  *claims.Claims
}

// Observe implements [controllercontext.Kind].
func (k Kind) Observe(ctx context.Context, cc *controllercontext.Context) (err error) {
	cc.Hosts, err = k.Claims.Hosts(ctx, cc.Object.Namespace)
	return err
}

// Offer implements [controllercontext.Kind].
func (Kind) Offer(_ context.Context, cc *controllercontext.Context, wanted int) (free []*v1alpha1.Host, _ error) {
	if err := mayClaim(cc); err != nil {
		cc.Report(err)
		return nil, nil
	}
	driver := hostkey.CgroupDriver(cc.Tenant)
	for _, host := range cc.Hosts {
		if hostkey.Free(host, cc.Tenant.Status.ID) && hostkey.Suits(host, driver) && cc.Selects(host) {
			free = append(free, host)
		}
	}
	if wanted > len(free) {
		cc.Report(shortage(cc, wanted-len(free), free))
	}
	return free, nil
}

// Claim implements [controllercontext.Kind].
func (k Kind) Claim(ctx context.Context, _ *controllercontext.Context, host *v1alpha1.Host, claim *v1alpha1.HostClaim) error {
	return k.Claims.Set(ctx, host, claim)
}

// AwaitsJoin implements [controllercontext.Kind].
func (k Kind) AwaitsJoin(ctx context.Context, _ *controllercontext.Context, host *v1alpha1.Host) (bool, error) {
	return hostkey.AwaitsJoin(ctx, k.Objects, host)
}

// Answer implements [controllercontext.Kind].
func (k Kind) Answer(ctx context.Context, _ *controllercontext.Context, host *v1alpha1.Host, join agentprotocol.Join) error {
	return hostkey.Answer(ctx, k.Objects, host, join)
}
