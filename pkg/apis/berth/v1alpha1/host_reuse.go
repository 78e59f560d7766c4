package v1alpha1

// ReusePolicy says who may claim a host that has served a tenant.
type ReusePolicy string

// The policies for a host's reuse.
const (
	ReuseSameTenant ReusePolicy = "SameTenant"
	ReuseAnyTenant  ReusePolicy = "AnyTenant"
)

// LastTenant is a tenant whose admin may have been root on a machine.
type LastTenant struct {
	// Name is the tenant's name.
	// +required
	Name string `json:"name"`

	// ID is the tenant's status.id. A later tenant of the same name has another.
	// +optional
	ID string `json:"id,omitempty"`

	// ClaimID is the ID of the claim under which the host served the tenant.
	// +required
	ClaimID string `json:"claimID"`
}

// HostCredential is the state of an agent's credential.
type HostCredential struct {
	// Generation counts how often the credential has been replaced. Each has a ServiceAccount of its own.
	// +optional
	Generation int32 `json:"generation,omitempty"`

	// Exposed is true from a claim until the credential has been replaced, after the reset. A tenant may have read it.
	// +optional
	Exposed bool `json:"exposed,omitempty"`

	// NextKey is the public key of the one agent that gets the next credential.
	// +optional
	NextKey string `json:"nextKey,omitempty"`
}

// Reusable reports whether the spec lets a tenant other than the last one claim the host.
func (h *Host) Reusable() bool {
	last := h.Status.LastTenant
	return last == nil || h.Spec.ReusePolicy == ReuseAnyTenant || h.Spec.ReuseAfter == last.ClaimID
}

// Reasons of hosts, pools and machines.
const (
	// ReasonReserved means that a host is free only for the tenant that it last served.
	ReasonReserved = "Reserved"
	// ReasonDetached means that a machine still runs the node of an earlier Host.
	ReasonDetached = "Detached"
	// ReasonNodeMissing means that a tenant has no Node for a machine that has joined it.
	ReasonNodeMissing = "NodeMissing"
	// ReasonHostsKept means that a pool keeps its hosts for a deleted tenant that can come back.
	ReasonHostsKept = "HostsKept"
)
