package controllercontext

import (
	"context"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// Kind is a kind of worker. Each shows its workers as Hosts, so joining, draining, upgrading and replacing are the same for all.
type Kind interface {
	// Observe fills cc.Hosts.
	Observe(ctx context.Context, cc *Context) error
	// Offer returns free workers of cc.Hosts, to which it may add. Where they are fewer than wanted, it reports why to the pass.
	Offer(ctx context.Context, cc *Context, wanted int) ([]*v1alpha1.Host, error)
	// Claim stores a worker's claim, or nil to free it, and brings host up to date.
	Claim(ctx context.Context, cc *Context, host *v1alpha1.Host, claim *v1alpha1.HostClaim) error
	// AwaitsJoin reports whether a worker has asked for a token, and has yet to be answered.
	AwaitsJoin(ctx context.Context, cc *Context, host *v1alpha1.Host) (bool, error)
	// Answer hands a worker its token.
	Answer(ctx context.Context, cc *Context, host *v1alpha1.Host, join agentprotocol.Join) error
}

// SetClaim stores a worker's claim, or nil to free it.
func (c *Context) SetClaim(ctx context.Context, host *v1alpha1.Host, claim *v1alpha1.HostClaim) error {
	return c.Kind.Claim(ctx, c, host, claim)
}

// RunsNodes reports whether the workers are pods or microVMs.
func (c *Context) RunsNodes() bool { return poolkey.RunsNodes(c.Object) }

// Noun is what messages call one of the pool's workers.
func (c *Context) Noun() string {
	if c.RunsNodes() {
		return "worker"
	}
	return "host"
}

// Current reports whether a claim asks for the pool's version and settings.
func (c *Context) Current(claim *v1alpha1.HostClaim) bool {
	return claim.Version == c.Object.Status.Version && claim.Template == c.Template
}

// Update makes it ask for them.
func (c *Context) Update(claim *v1alpha1.HostClaim) {
	claim.Version, claim.Template = c.Object.Status.Version, c.Template
}
