// Package controllercontext holds the state of one pass over a TenantPool.
package controllercontext

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/poolplan"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.TenantPool]

	// Template is nil if there is none of the name. Filled by stock.
	Template *v1alpha1.TenantTemplate
	// Stock is as the cache has it. Filled by stock.
	Stock poolplan.Stock
	// Claims are those that name the pool. Filled by stock.
	Claims []v1alpha1.TenantClaim
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.TenantPool]) *Context { return &Context{Pass: pass} }
