package collector

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/costlabel"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
)

var (
	tenantAwake  = ofTenant("awake_seconds_total", "How long the tenant's control plane has had pods.")
	tenantCPU    = ofTenant("requested_cpu_cores", "What the tenant's pods in the management cluster request, its workers included.")
	tenantMemory = ofTenant("requested_memory_bytes", "What the tenant's pods in the management cluster request, its workers included.")
	tenantDisks  = ofTenant("disk_bytes", "What the disks of the tenant's workers request.")
	tenantLabel  = ofTenant("label", "One of the chart's costLabels that the tenant has. Always 1.", "key", "value")
)

var requested = map[corev1.ResourceName]*family{corev1.ResourceCPU: tenantCPU, corev1.ResourceMemory: tenantMemory, corev1.ResourceStorage: tenantDisks}

// owner is a tenant as the objects that were made for it name it. An ID counts only within its namespace.
type owner struct{ namespace, id string }

// costs sums up what was made for each tenant.
type costs struct {
	labels   costlabel.Keys
	now      time.Time
	requests map[owner]corev1.ResourceList
}

func (c costs) add(object client.Object, requests corev1.ResourceList) {
	of := owner{object.GetNamespace(), object.GetLabels()[v1alpha1.TenantIDLabel]}
	if of.id == "" {
		return
	} else if c.requests[of] == nil {
		c.requests[of] = corev1.ResourceList{}
	}
	podspec.AddTo(c.requests[of], requests)
}

// addPod takes a pod of the cache, which has the sum of its containers' requests as its own.
func (c costs) addPod(_ *collection, pod *corev1.Pod) {
	if pod.Spec.Resources != nil && !podhealth.Finished(pod) {
		c.add(pod, pod.Spec.Resources.Requests)
	}
}

func (c costs) addDisk(_ *collection, disk *corev1.PersistentVolumeClaim) {
	c.add(disk, disk.Spec.Resources.Requests)
}

func (c costs) collectTenant(metrics *collection, tenant *v1alpha1.TenantCluster) {
	out := series{metrics, []string{tenant.Namespace, tenant.Name}}
	if tenant.Status.Uptime != (v1alpha1.Uptime{}) {
		out.gauge(tenantAwake, tenantstate.Uptime(tenant, c.now).Seconds())
	}
	requests := c.requests[owner{tenant.Namespace, tenant.Status.ID}]
	for name, of := range requested {
		if amount, has := requests[name]; has {
			out.gauge(of, amount.AsFloat64Slow())
		}
	}
	for key, value := range c.labels.Of(tenant) {
		out.gauge(tenantLabel, 1, key, value)
	}
}
