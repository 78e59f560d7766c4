package hostkey

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestSuits(t *testing.T) {
	for name, c := range map[string]struct {
		kubelet, host, ignored string
		want                   bool
	}{
		"the default":              {`{}`, "systemd", "", true},
		"containerd's own default": {`{}`, "cgroupfs", "", false},
		"a tenant that follows it": {`{"cgroupDriver": "cgroupfs"}`, "cgroupfs", "", true},
		"and so no other":          {`{"cgroupDriver": "cgroupfs"}`, "systemd", "", false},
		"a host that takes either": {`{"cgroupDriver": "cgroupfs"}`, "", "", true},
		"the check is ignored":     {`{}`, "cgroupfs", "cgroupdriver", true},
	} {
		tenant, host := &v1alpha1.TenantCluster{}, &v1alpha1.Host{}
		tenant.Spec.Kubelet.Config = &runtime.RawExtension{Raw: []byte(c.kubelet)}
		host.Spec.IgnoreChecks, host.Status.Machine = []string{c.ignored}, &v1alpha1.Machine{CgroupDriver: c.host}
		census, _ := Census([]*v1alpha1.Host{reachable(host)}, "id", CgroupDriver(tenant))
		if got := Suits(host, CgroupDriver(tenant)); got != c.want || strings.Contains(census, "cgroup driver") == c.want {
			t.Errorf("%s: it suits: %t, and the hosts are %q", name, got, census)
		}
	}
}

func reachable(host *v1alpha1.Host) *v1alpha1.Host {
	host.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReachable, Status: metav1.ConditionTrue}}
	return host
}
