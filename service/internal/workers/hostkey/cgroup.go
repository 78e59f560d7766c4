package hostkey

import (
	"cmp"
	"encoding/json"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// CgroupDriver returns the one that a tenant's kubelets are configured with, or "" for a nil tenant.
func CgroupDriver(tenant *v1alpha1.TenantCluster) string {
	if tenant == nil {
		return ""
	}
	config := struct {
		CgroupDriver string `json:"cgroupDriver"`
	}{"systemd"}
	if given := tenantstate.InForce(tenant).Kubelet.Config; given != nil {
		_ = json.Unmarshal(given.Raw, &config) // What cannot be read is never applied.
	}
	return config.CgroupDriver
}

// Suits reports whether a kubelet with a cgroup driver can run pods on a host, as far as is known.
func Suits(host *v1alpha1.Host, driver string) bool {
	machine := cmp.Or(host.Status.Machine, &v1alpha1.Machine{})
	return driver == "" || cmp.Or(machine.CgroupDriver, driver) == driver || agentprotocol.Ignores(host.Spec, "CgroupDriver")
}
