package machine

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// Inspect describes the machine, and lists the checks that it fails.
func (m *Machine) Inspect(ctx context.Context) (facts v1alpha1.Machine, failed []v1alpha1.FailedCheck) {
	facts = v1alpha1.Machine{
		Hostname: m.read("/proc/sys/kernel/hostname"), Kernel: m.read("/proc/sys/kernel/osrelease"),
		OS:           strings.Trim(m.field("/etc/os-release", "PRETTY_NAME="), `"'`),
		Architecture: runtime.GOARCH, CPUs: int32(runtime.NumCPU()), Addresses: addresses(), AgentVersion: project.Build().Version,
		ReplacesCredential: true,
	}
	if kibibytes, err := strconv.ParseInt(strings.TrimSuffix(m.field("/proc/meminfo", "MemTotal:"), " kB"), 10, 64); err == nil {
		facts.Memory = resource.NewQuantity(kibibytes>>10<<20, resource.BinarySI)
	}
	fails := func(name, message string) {
		failed = append(failed, v1alpha1.FailedCheck{Name: name, Message: message})
	}

	var err error
	if facts.Runtime, err = m.runtimeVersion(ctx); err != nil {
		fails("ContainerRuntime", err.Error())
	}
	if strings.Contains(m.read("/proc/swaps"), "\n") {
		fails("Swap", "swap is on, and the kubelet would not start; run swapoff -a, and remove it from /etc/fstab")
	}
	if m.read("/proc/sys/net/ipv4/ip_forward") != "1" {
		fails("IPForward", "the machine does not route its pods' traffic; set the sysctl net.ipv4.ip_forward to 1, for good in /etc/sysctl.d")
	}
	switch m.read("/proc/sys/net/bridge/bridge-nf-call-iptables") {
	case "":
		fails("BridgeNetfilter", "the module br_netfilter is not loaded, so Services would not work across a bridge; "+
			"run modprobe br_netfilter, and name it in /etc/modules-load.d")
	case "0":
		fails("BridgeNetfilter", "Services would not work across a bridge; set the sysctl net.bridge.bridge-nf-call-iptables to 1")
	}
	if facts.CgroupDriver, err = m.cgroupDriver(ctx); err != nil {
		fails("CgroupDriver", err.Error())
	}
	return facts, failed
}

// field returns the rest of a file's line that starts with prefix.
func (m *Machine) field(path, prefix string) string {
	_, rest, _ := strings.Cut("\n"+m.read(path), "\n"+prefix)
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// clusterFiles are left by kubeadm, managed services, k3s, RKE2, k0s and MicroK8s.
var clusterFiles = []string{
	kubeletKubeconfig, "/etc/kubernetes/bootstrap-kubelet.conf", "/etc/kubernetes/admin.conf", "/etc/kubernetes/pki/ca.crt",
	"/var/lib/kubelet/kubeconfig", "/var/lib/kubelet/config.yaml", "/var/lib/rancher/k3s/agent", "/var/lib/rancher/rke2/agent",
	"/var/lib/k0s/kubelet.conf", "/var/snap/microk8s/current",
}

// Foreign says why the machine seems to be part of a cluster, or returns "".
func (m *Machine) Foreign() string {
	if i := slices.IndexFunc(clusterFiles, m.exists); i >= 0 {
		return fmt.Sprintf("it belongs to a cluster that the agent did not join, as %s shows; take it out of that cluster first, such as with kubeadm reset",
			clusterFiles[i])
	}
	return ""
}

const maxAddresses = 16

func addresses() (found []string) {
	links, _ := net.Interfaces()
	for _, link := range links {
		if ofContainers(link.Name) || strings.HasPrefix(link.Name, "docker") {
			continue
		}
		assigned, _ := link.Addrs()
		for _, address := range assigned {
			if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() {
				found = append(found, network.IP.String())
			}
		}
	}
	return found[:min(len(found), maxAddresses)]
}
