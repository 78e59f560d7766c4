// Package nodespec renders the pods that are nodes, or that run them as microVMs. All of it is pure.
package nodespec

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
)

const (
	defaultMemory = "2Gi"
	// qemuMemory is what QEMU and Berth's own process take beside a machine's memory. Emulation adds its translated code.
	qemuMemory, emulationMemory = 192 << 20, 192 << 20
)

func or(given *resource.Quantity, standard string) resource.Quantity {
	return *cmp.Or(given, new(resource.MustParse(standard)))
}

// Disk returns the disk of a pool of pods or microVMs, with its default size filled in.
func Disk(spec v1alpha1.NodePoolSpec) (disk v1alpha1.NodeDisk) {
	if spec.Pods != nil {
		disk = spec.Pods.NodeDisk
	} else if spec.MicroVMs != nil {
		disk = spec.MicroVMs.NodeDisk
	}
	return v1alpha1.NodeDisk{Disk: new(or(disk.Disk, "10Gi")), StorageClassName: strings.ToLower(strings.TrimSpace(disk.StorageClassName))}
}

// VolumeSize is what a disk asks of the management cluster. A microVM's disk is a file, which must fit even when it is full.
func VolumeSize(spec v1alpha1.NodePoolSpec) resource.Quantity {
	size := *Disk(spec).Disk
	if spec.MicroVMs == nil {
		return size
	}
	const gibibyte = 1 << 30
	return *resource.NewQuantity((size.Value()*11/10+gibibyte-1)/gibibyte*gibibyte, resource.BinarySI)
}

// Resources are those of a node's pod. Memory is requested in full, since the tenant's scheduler counts on all of it.
func Resources(spec v1alpha1.NodePoolSpec) corev1.ResourceRequirements {
	var given v1alpha1.NodeResources
	if machines := spec.MicroVMs; machines != nil {
		memory := or(machines.Memory, defaultMemory)
		total := memory.Value() + qemuMemory
		if machines.Emulation {
			total += emulationMemory
		}
		given.Limits = v1alpha1.NodeAmounts{CPU: resource.NewQuantity(int64(cpus(machines)), resource.DecimalSI),
			Memory: resource.NewQuantity(total, resource.BinarySI)}
	} else {
		given = spec.Pods.Resources
	}
	cpu, memory := or(given.Limits.CPU, "2"), or(given.Limits.Memory, defaultMemory)
	return corev1.ResourceRequirements{
		Limits: corev1.ResourceList{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory},
		Requests: corev1.ResourceList{
			corev1.ResourceCPU:    *cmp.Or(given.Requests.CPU, resource.NewMilliQuantity(cpu.MilliValue()/10, resource.DecimalSI)),
			corev1.ResourceMemory: *cmp.Or(given.Requests.Memory, &memory),
		},
	}
}

func cpus(machines *v1alpha1.PoolMicroVMs) int32 { return cmp.Or(machines.CPUs, 2) }

// Template stands for all whose change must drain and replace a running node, but for the version.
// The chart's settings and Berth's own release are not among it: a node takes those up when it next starts, or when its tenant is refreshed.
func Template(pool *v1alpha1.NodePool, tenant *v1alpha1.TenantCluster) string {
	var emulation bool
	if machines := pool.Spec.MicroVMs; machines != nil {
		emulation = machines.Emulation
	}
	spec := tenantstate.InForce(tenant)
	return naming.Digest(16, Resources(pool.Spec), emulation, tenant.Status.ID, tenant.Status.Components.Refresh, spec.Kubelet, spec.Addons.CNI.On())
}
