package validation

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/lifecycle"
)

// Past is what a tenant's data binds it to. Each field is empty until it is known.
type Past struct {
	DataStore string
	Network   *v1alpha1.Network
	// Running is the oldest version that runs, and Highest the newest that ever has.
	Running, Highest string
}

// Change refuses an accepted spec that does not fit the tenant's past.
func Change(spec *v1alpha1.TenantClusterSpec, past Past) error {
	var found problems
	if name := spec.DataStore.Name; name != "" && past.DataStore != "" && name != past.DataStore {
		found.add("spec.dataStore.name", "the data is in DataStore %s and cannot be moved; set it back to %s", past.DataStore, past.DataStore)
	}
	if was := past.Network; was != nil && !equality.Semantic.DeepEqual(*was, spec.Network) {
		found.add("spec.network", "the data of this name was written for podCIDRs %s, serviceCIDRs %s and dnsDomain %s; "+
			"delete this object, which keeps that data, and apply it with those values or under another name",
			strings.Join(was.PodCIDRs, ","), strings.Join(was.ServiceCIDRs, ","), was.DNSDomain)
	}
	switch minor := lifecycle.Minor(spec.Version); {
	case minor < lifecycle.Minor(past.Highest):
		found.add("spec.version", "%s has run on this data, and Kubernetes cannot go back a minor version; use %s or newer", past.Highest, past.Highest)
	case past.Running != "" && minor > lifecycle.Minor(past.Running)+1:
		found.add("spec.version", "%s runs, and Kubernetes cannot skip a minor version; go to a v1.%d release first", past.Running, lifecycle.Minor(past.Running)+1)
	}
	return found.err()
}
