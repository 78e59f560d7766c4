package controllercontext

import (
	"maps"
	"path"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/apply"
)

// Pins keep a tenant's workloads through an upgrade of Berth. Whatever a step reads to render
// a workload must be among that workload's inputs, or a change of it would not be applied.
type Pins struct {
	// Tunnel is for both its servers and its agents.
	ControlPlane, Tunnel, CoreDNS, KubeProxy apply.Pin
	// All are the inputs of all four.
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
	common, servers := map[string]any{"components": images, "network": c.Spec.Network}, c.serverInputs()
	pins := Pins{
		ControlPlane: pin(common, servers),
		Tunnel:       pin(common, servers, map[string]any{"tunnel": status.Tunnel}),
		CoreDNS:      pin(common, map[string]any{"coreDNS": c.Spec.Addons.CoreDNS}),
		KubeProxy:    pin(common, map[string]any{"kubeProxy": []any{c.Spec.Addons.KubeProxy, status.Version, key.URL(c.Object)}}),
	}
	pins.All = apply.InputsOf(all)
	return pins
}

// serverInputs leaves out what the pass does not know, and with it what cannot be rendered.
func (c *Context) serverInputs() map[string]any {
	// A new field of the spec counts, unless it is cleared here.
	status, spec := c.Object.Status, *c.Spec
	spec.Endpoint, spec.DataStore, spec.Kubelet, spec.Backup = v1alpha1.Endpoint{}, v1alpha1.DataStoreChoice{}, v1alpha1.Kubelet{}, v1alpha1.Backup{}
	spec.Addons, spec.DeletionPolicy, spec.DeletionProtection = v1alpha1.Addons{Konnectivity: spec.Addons.Konnectivity}, "", false
	inputs := map[string]any{
		"spec":    spec,
		"size":    key.SizedQuota(c.Spec.DataStore),
		"version": status.StepVersion,
		"hosts":   key.Hosts(c.Object, c.WantedHost),
		"data":    status.DataStore,
	}
	if c.Service != nil {
		inputs["service"] = key.Address(status.Endpoint.ClusterIP, key.ServicePort(c.Service))
	}
	if c.Store != nil {
		inputs["store"] = []any{c.Store.Access().Endpoints, c.Store.Access().ServerCA}
	}
	if c.Record != nil {
		rotation := c.Record.Rotation
		rotation.ClusterCAKubeconfigs, rotation.UnverifiedKubelets = "", false
		inputs["rotation"], inputs["kubelets"] = rotation, c.Record.Keyring().VerifiesKubelets()
		for name, content := range c.Record.Keys {
			// No pod mounts the admin's or the operator's.
			if ending := path.Ext(name); (ending == ".crt" || ending == ".pub") && name != key.Admin+ending && name != key.Operator+ending {
				inputs[name] = content
			}
		}
	}
	return inputs
}

// Adopted reports whether the tenant runs the pods that Berth 0.2.0 made.
func (c *Context) Adopted() bool { return c.Object.Status.Components.AdoptedInputs != "" }

// EndAdoption has all of those pods replaced. It follows the first of them, since the tunnel's servers admit only agents of their own release.
func (c *Context) EndAdoption() {
	c.Object.Status.Components.Revision, c.Object.Status.Components.AdoptedInputs = 0, ""
}
