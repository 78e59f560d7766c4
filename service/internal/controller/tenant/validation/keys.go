package validation

import (
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// minLeafLifetime repeats the CRD's limit. The last third must be enough to replace the pods.
const minLeafLifetime = 2 * time.Minute

func acceptKeys(spec *v1alpha1.TenantClusterSpec, found *problems) {
	certificates := &spec.Certificates
	acceptSecretName(specPath.Child("certificates", "caSecretName"), &certificates.CASecretName, found)
	acceptSecretName(specPath.Child("certificates", "serviceAccountKeySecretName"), &certificates.ServiceAccountKeySecretName, found)
	if lifetime := certificates.LeafLifetime; lifetime != nil && lifetime.Duration < minLeafLifetime {
		found.add(specPath.Child("certificates", "leafLifetime"), "must be at least 2m")
	}
}

func acceptSecretName(at *field.Path, name *string, found *problems) {
	if *name = lower(*name); *name != "" && len(validation.IsDNS1123Subdomain(*name)) > 0 {
		found.add(at, "%q is not an object's name; name a Secret of this namespace", *name)
	}
}
