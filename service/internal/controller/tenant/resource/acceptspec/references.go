package acceptspec

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/validation"
)

const auditPolicyKey = "policy.yaml"

// withAuditPolicy returns the spec with the text of its policy in place, so that
// the accepted spec keeps the last good policy when the ConfigMap goes bad.
func (r *Resource) withAuditPolicy(ctx context.Context, cc *controllercontext.Context) (*v1alpha1.TenantClusterSpec, error) {
	at := field.NewPath("spec", "audit", "policyConfigMapName")
	spec := cc.Object.Spec.DeepCopy()
	name := strings.ToLower(strings.TrimSpace(spec.Audit.PolicyConfigMapName))
	if name == "" {
		return spec, nil
	}
	files, err := cc.ReadSource(ctx, r.config.Objects.Live, "", name)
	if missing := chain.Classify(err); missing != nil && missing.Class == chain.ClassInvalid {
		return nil, validation.Refuse(at, "%v", err)
	} else if err != nil {
		return nil, err
	}
	for file, content := range files {
		if file == auditPolicyKey || len(files) == 1 {
			spec.Audit.Policy = string(content)
		}
	}
	if spec.Audit.Policy == "" {
		return nil, validation.Refuse(at, "ConfigMap %s holds no policy; put one under the key %s", name, auditPolicyKey)
	}
	return spec, nil
}

// checkVolumes refuses a volume that is missing, for which a pod would wait with no word in its status.
func (r *Resource) checkVolumes(ctx context.Context, cc *controllercontext.Context, spec *v1alpha1.TenantClusterSpec) error {
	for _, component := range validation.Components(&spec.ControlPlane) {
		for i, volume := range component.ExtraVolumes {
			_, err := cc.ReadSource(ctx, r.config.Objects.Live, volume.SecretName, volume.ConfigMapName)
			if missing := chain.Classify(err); missing != nil && missing.Class == chain.ClassInvalid {
				return validation.Refuse(component.Path.Child("extraVolumes").Index(i), "%v", err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
