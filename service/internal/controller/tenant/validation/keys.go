package validation

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// minLeafLifetime repeats the CRD's limit. The last third must be enough to replace the pods.
const minLeafLifetime = 2 * time.Minute

func acceptKeys(spec *v1alpha1.TenantClusterSpec, found *problems) {
	certificates := &spec.Certificates
	certificates.CASecretName = lower(certificates.CASecretName)
	if name := certificates.CASecretName; name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		found.add(specPath.Child("certificates", "caSecretName"), "%q is not an object's name; name a Secret of this namespace", name)
	}
	if lifetime := certificates.LeafLifetime; lifetime != nil && lifetime.Duration < minLeafLifetime {
		found.add(specPath.Child("certificates", "leafLifetime"), "must be at least 2m")
	}
}
