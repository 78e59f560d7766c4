// Package controllercontext holds the state of one pass over a DataStore.
package controllercontext

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controlloop"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.DataStore]

	// InUse is true when a store that is being deleted still has tenants. It is
	// then kept up like a live one. Filled by usage.
	InUse bool
	// TrustDigest stands for the CAs, which members read only when they start. Filled by certificates.
	TrustDigest string
	// Members is the state of a managed store's pods. Filled by members.
	Members Members
	// Checked is true once Ready has been set from a check of the store. Filled by health.
	Checked bool
}

// Members is the state of a managed store's pods.
type Members struct {
	Wanted, Ready int32
	// Problem is why a member is not ready. Its reason is Provisioning for a normal start.
	Problem controlloop.Cause
}

// Quorum reports whether enough members are ready to serve. It is true for an external store.
func (m Members) Quorum() bool { return m.Wanted == 0 || m.Ready > m.Wanted/2 }

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.DataStore]) *Context { return &Context{Pass: pass} }

// Managed is nil for an external store.
func (c *Context) Managed() *v1alpha1.ManagedEtcd { return c.Object.Spec.Etcd.Managed }

// HasServed reports whether the store has ever been Ready.
func (c *Context) HasServed() bool { return c.Object.Status.Version != "" }
