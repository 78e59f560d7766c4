// Package controllercontext holds the state of one pass over a BerthControlPlane.
package controllercontext

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*controlplanev1.BerthControlPlane]

	// Tenant is the control plane's own, and has the Cluster's name. It is nil while there is none. Filled by tenantcluster.
	Tenant *v1alpha1.TenantCluster
	// Unapplied is why the tenant does not have the spec, if so. Filled by tenantcluster.
	Unapplied error
}

// New wraps a pass.
func New(pass *chain.Pass[*controlplanev1.BerthControlPlane]) *Context { return &Context{Pass: pass} }

// Owner marks the objects made for the control plane.
func (c *Context) Owner() owned.Owner {
	return owned.Owner{
		Label: v1alpha1.ControlPlaneIDLabel, ID: naming.Digest(12, c.Object.UID),
		Reference: metav1.NewControllerRef(c.Object, controlplanev1.GroupVersion.WithKind("BerthControlPlane")),
	}
}

// Serves reports whether the tenant is Ready.
func (c *Context) Serves() bool { return tenantstate.Ready(c.Tenant) }
