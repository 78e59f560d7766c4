package acceptspec

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/kube/owned"
)

const auditPolicyKey = "policy.yaml"

// withAuditPolicy returns the spec with the text of its policy in place, so that
// the accepted spec keeps the last good policy when the ConfigMap goes bad.
func (r *Resource) withAuditPolicy(ctx context.Context, cc *controllercontext.Context) (*v1alpha1.TenantClusterSpec, error) {
	at := field.NewPath("spec", "audit", "policyConfigMapName")
	spec := tenantstate.Asked(cc.Object)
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

// checkVolumes refuses a source that is missing, for which the next pod would wait with no word in its status, and keeps Berth's Secrets from sidecars.
func (r *Resource) checkVolumes(ctx context.Context, cc *controllercontext.Context, spec *v1alpha1.TenantClusterSpec) error {
	for _, source := range validation.Sources(&spec.ControlPlane) {
		_, err := cc.ReadSource(ctx, r.config.Objects.Live, source.SecretName, source.ConfigMapName)
		if missing := chain.Classify(err); missing != nil && missing.Class == chain.ClassInvalid {
			return validation.Refuse(source.Path, "%v", err)
		} else if err != nil {
			return err
		}
		if !source.OfSidecar || source.SecretName == "" {
			continue
		}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: cc.Object.Namespace, Name: source.SecretName}}
		if _, err := r.config.Objects.Find(ctx, secret); err != nil {
			return err
		} else if secret.Labels[owned.ManagedByLabel] == owned.Manager {
			return validation.Refuse(source.Path, "Secret %s holds keys that Berth keeps, which no sidecar may read; name a Secret of your own", secret.Name)
		}
	}
	return nil
}
