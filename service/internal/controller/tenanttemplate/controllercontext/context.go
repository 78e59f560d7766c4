// Package controllercontext holds the state of one pass over a TenantTemplate.
package controllercontext

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.TenantTemplate]
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.TenantTemplate]) *Context { return &Context{Pass: pass} }
