// Package controllercontext holds the state of one pass over a TenantAccess.
package controllercontext

import (
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.TenantAccess]

	// Tenant and Record are nil if there is none. Filled by observe.
	Tenant *v1alpha1.TenantCluster
	Record *tenantrecord.Record
	// Pods are those of the tenant's control plane that have an address, and have not ended. Filled by observe.
	Pods []corev1.Pod
	// Issued is the content of the Secret. Filled by credential.
	Issued pki.Bundle
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.TenantAccess]) *Context { return &Context{Pass: pass} }
