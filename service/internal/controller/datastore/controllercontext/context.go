// Package controllercontext holds the state of one pass over a DataStore.
package controllercontext

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/storekey"
)

// RestoreAdvice is what to do about a store that has lost its data.
const RestoreAdvice = "create a new DataStore, and restore each tenant from its backup by a TenantRestore with spec.dataStoreName"

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.DataStore]

	// InUse is true when a store that is being deleted still has tenants. It is
	// then kept up like a live one. Filled by usage.
	InUse bool
	// TrustDigest stands for the CAs' certificates, which members read only when they
	// start, and KeysDigest for their keys. Filled by certificates.
	TrustDigest, KeysDigest string
	// Members is the state of a managed store's pods. Filled by members.
	Members Members
	// PodProblems says, by member, why its pod is not ready. Filled by members.
	PodProblems map[string]string
	// Template is the stamp that a new pod gets. It is zero until the StatefulSet's
	// controller has seen the wanted one. Filled by members.
	Template storekey.Stamp
	// Proxy is the state of the proxy's pods. Filled by proxy.
	Proxy Proxy
	// Reports has one for each member that answers. Filled by inspection.
	Reports []etcd.Report
	// Silent names the members, or an external store's endpoints, that should answer and do not. Filled by inspection.
	Silent []string
	// Checked is true once Ready has been set from a check of the store. Filled by health.
	Checked bool
	// Store is nil if its credentials cannot be used. Filled by health.
	Store etcd.Store
	// Change is the growth, replacement or rollout that is under way. Filled by membership.
	Change controlloop.Cause
	// Outdated names the leader, if it alone waits for a restart that Berth does not make. Filled by membership.
	Outdated string
}

// Members is the state of a managed store's pods.
type Members struct {
	// Wanted and Ready leave out a member that is joining a store which grows.
	Wanted, Ready int32
	// Problem is why a member is not ready. Its reason is Provisioning for a normal start. Health puts a lost quorum in its place.
	Problem controlloop.Cause
	// SharedNode is a node that runs more than one member.
	SharedNode string
}

// Proxy is the state of the pods of a store's proxy.
type Proxy struct {
	// Down is why none is ready, and Short why some are not, unless they are only starting.
	Down, Short controlloop.Cause
}

// Quorum reports whether enough members are ready to serve. It is true for an external store.
func (m Members) Quorum() bool { return m.Wanted == 0 || m.Ready > m.Wanted/2 }

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.DataStore]) *Context { return &Context{Pass: pass} }

// Managed is nil for an external store, and for PostgreSQL.
func (c *Context) Managed() *v1alpha1.ManagedEtcd { return c.Object.Spec.Etcd.Managed }

// HasServed reports whether the store has ever passed its check.
func (c *Context) HasServed() bool { return c.Object.Status.Version != "" }
