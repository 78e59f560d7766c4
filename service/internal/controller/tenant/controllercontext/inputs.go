package controllercontext

import (
	"maps"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/kube/apply"
)

// Pins keep a tenant's workloads through an upgrade of Berth. Whatever a step reads to render
// a workload must be among that workload's inputs, or a change of it would not be applied.
type Pins struct {
	// Tunnel is for both its servers and its agents.
	ControlPlane, Tunnel, CoreDNS, KubeProxy, NodeProxy apply.Pin
	// All are the inputs of all of them.
	All apply.Inputs
}

// Pins returns the pins for the inputs as they are at this point of the pass.
func (c *Context) Pins() Pins {
	status, all := c.Object.Status, map[string]any{}
	pin := func(groups ...map[string]any) apply.Pin {
		values := map[string]any{}
		for _, group := range groups {
			maps.Copy(values, group)
		}
		maps.Copy(all, values)
		return apply.Pin{Inputs: apply.InputsOf(values), Adopted: apply.Inputs(status.Components.AdoptedInputs)}
	}
	images := status.Components
	images.Revision, images.AdoptedInputs = 0, ""
	common := map[string]any{"components": images, "network": c.Spec.Network}
	servers, plane := c.serverInputs()
	kubeProxy := []any{c.Spec.Addons.KubeProxy, status.Version, key.NodeURL(c.Object)}
	if c.RunsNodes() {
		kubeProxy = append(kubeProxy, "own nodes")
	}
	pins := Pins{
		ControlPlane: pin(common, servers, plane),
		Tunnel:       pin(common, servers, map[string]any{"tunnel": status.Tunnel}),
		CoreDNS:      pin(common, map[string]any{"coreDNS": c.Spec.Addons.CoreDNS}),
		KubeProxy:    pin(common, map[string]any{"kubeProxy": kubeProxy}),
	}
	if status.Endpoint.Type == v1alpha1.EndpointGateway {
		pins.NodeProxy = pin(common, map[string]any{"nodeProxy": []any{key.URL(c.Object), c.RunsNodes()}})
	}
	if c.ReplaceDirect {
		pins.ControlPlane.Adopted = ""
	}
	pins.All = apply.InputsOf(all)
	return pins
}

// serverInputs returns those of both the control plane and the tunnel, and those of the control plane alone.
// It leaves out what the pass does not know, without which neither is rendered.
func (c *Context) serverInputs() (both, plane map[string]any) {
	// A new field of the spec counts, unless it is cleared here.
	status, spec := c.Object.Status, *c.Spec
	spec.Endpoint, spec.DataStore, spec.Kubelet, spec.Backup = v1alpha1.Endpoint{}, v1alpha1.DataStoreChoice{}, v1alpha1.Kubelet{}, v1alpha1.Backup{}
	spec.Addons, spec.Certificates = v1alpha1.Addons{Konnectivity: spec.Addons.Konnectivity}, v1alpha1.Certificates{}
	spec.DeletionPolicy, spec.DeletionProtection, spec.MaintenanceWindow, spec.Sleep = "", false, nil, v1alpha1.Sleep{}
	spec.TemplateName, spec.TTL = "", nil

	both = map[string]any{"spec": spec, "hosts": key.Hosts(c.Object, c.WantedHost)}
	plane = map[string]any{
		"asked": c.Spec.Certificates.Rotation, "size": key.SizedQuota(c.Spec.DataStore), "version": status.StepVersion, "prefix": status.DataStore.Prefix,
		"shutdown": key.ShutdownDelay(c.Spec),
	}
	if c.Service != nil {
		both["service"] = key.Address(status.Endpoint.ClusterIP, key.ServicePort(c.Service))
	}
	if c.ProxyCA != nil {
		plane["proxyCA"] = c.ProxyCA.PEM
	}
	if c.Record == nil {
		return both, plane
	}
	rotation := c.Record.Rotation
	both["trust"] = []v1alpha1.KeyRotation{rotation.CA, rotation.Tunnel, rotation.ServiceAccount}
	plane["rotation"] = []v1alpha1.KeyRotation{rotation.Encryption, rotation.FrontProxy, rotation.StoreUser, rotation.Kubeconfigs}
	// An input that comes and goes needs a name that is always there.
	plane["issuers"] = c.Record.Keys[keyring.CAIssuers]
	plane["kubelets"] = c.Record.Keyring().VerifiesKubelets()
	for file, content := range c.Record.Keys {
		switch name, ending, _ := strings.Cut(file, "."); {
		case ending != "crt" && ending != "pub", file == keyring.CAIssuers, name == key.Admin, name == key.Operator:
			// A key changes with its public half, and no pod mounts the admin's or the operator's.
		case name == key.CA || name == key.OtherCA || strings.HasPrefix(name, "tunnel-"):
			both[file] = content
		default:
			plane[file] = content
		}
	}
	return both, plane
}

// Adopted reports whether the tenant runs the pods that Berth 0.2.0 made.
func (c *Context) Adopted() bool { return c.Object.Status.Components.AdoptedInputs != "" }

// EndAdoption has all of those pods replaced. They go together, since the tunnel's servers admit only agents of their own release.
func (c *Context) EndAdoption() {
	if c.Adopted() {
		// The pods that this pass has kept so far are no longer the wanted ones.
		c.RolledOut = false
		c.RequeueAfter(0)
	}
	c.Object.Status.Components.Revision, c.Object.Status.Components.AdoptedInputs = 0, ""
}
