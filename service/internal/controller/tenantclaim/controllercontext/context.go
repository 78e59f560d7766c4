// Package controllercontext holds the state of one pass over a TenantClaim.
package controllercontext

import (
	"cmp"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/poolplan"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.TenantClaim]

	// Pool and Template are nil if there is none of the name. Filled by observe.
	Pool     *v1alpha1.TenantPool
	Template *v1alpha1.TenantTemplate
	// Stock is as the cache has it. Filled by observe.
	Stock poolplan.Stock
	// Policies are those of the namespace. Filled by observe.
	Policies policyrules.Set
	// Tenant is the claim's own, or nil. It must not be changed. Filled by observe, or by binding when it gets one.
	Tenant *v1alpha1.TenantCluster
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.TenantClaim]) *Context { return &Context{Pass: pass} }

// Sort takes stock of the pool's tenants.
func (c *Context) Sort(tenants []v1alpha1.TenantCluster) poolplan.Stock {
	return poolplan.Sort(cmp.Or(c.Pool, &v1alpha1.TenantPool{}).Spec.TemplateName, c.Template, tenants)
}
