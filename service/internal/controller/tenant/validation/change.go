package validation

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Past is what a tenant's data binds it to. Each field is empty until it is known.
type Past struct {
	Network *v1alpha1.Network
	// Highest is the newest version that has run.
	Highest string
	// KMS is true once a plugin may have encrypted a Secret. Serving is true unless the tenant is new or hibernated.
	KMS, Serving bool
	// Releases are those through which several minors may be crossed.
	Releases []string
}

// Change refuses an accepted spec that does not fit the tenant's past.
func Change(spec *v1alpha1.TenantClusterSpec, past Past) error {
	var found problems
	if was := past.Network; was != nil && !equality.Semantic.DeepEqual(*was, spec.Network) {
		found.add(specPath.Child("network"), "the data of this name was written for podCIDRs %s, serviceCIDRs %s and dnsDomain %s; "+
			"delete this object, which keeps that data, and apply it with those values or under another name",
			strings.Join(was.PodCIDRs, ","), strings.Join(was.ServiceCIDRs, ","), was.DNSDomain)
	}
	if at, wanted := specPath.Child("encryption", "kmsSocket"), spec.Encryption.KMSSocket != ""; past.KMS && !wanted {
		found.add(at, "the tenant's Secrets can be read only with the plugin; put it back, or restore a backup into a new tenant that has none")
	} else if wanted && !past.KMS && past.Serving {
		found.add(at, "the running API servers could not read what the plugin encrypts; remove it, hibernate the tenant, and then add it")
	}
	if kubeversion.Minor(spec.Version) < kubeversion.Minor(past.Highest) {
		found.add(specPath.Child("version"), "%s has run on this data, and Kubernetes cannot go back a minor version; use a v1.%d release or newer", past.Highest,
			kubeversion.Minor(past.Highest))
	} else if _, err := kubeversion.Steps(cmp.Or(past.Highest, spec.Version), spec.Version, past.Releases); err != nil {
		found.add(specPath.Child("version"), "%v", err)
	}
	return found.err()
}
