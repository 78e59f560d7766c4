package tenanttest

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// ExtendedSpec returns a valid spec with what adds programs or metadata to the pods. Its sidecar reads the Secret "vault".
func ExtendedSpec() v1alpha1.TenantClusterSpec {
	spec := Spec()
	plane := &spec.ControlPlane
	plane.PodLabels, plane.PodAnnotations = map[string]string{"example.com/team": "blue"}, map[string]string{"prometheus.io/scrape": "false"}
	plane.ShutdownDelay = &metav1.Duration{Duration: 45 * time.Second}
	plane.Sidecars = []v1alpha1.Sidecar{{
		Name: "kms", Image: "example.com/kms:v1", Args: []string{"--listen=/shared/kms.sock"}, Env: []corev1.EnvVar{{Name: "KEY", Value: "one"}},
		ExtraVolumes: []v1alpha1.Volume{{MountPath: "/etc/vault", SecretName: "vault"}},
	}}
	spec.Encryption.KMSSocket, spec.Audit = "/shared/kms.sock", v1alpha1.Audit{Policy: AuditPolicy, ToFile: true}
	spec.Authorization.Webhook = &v1alpha1.AuthorizationWebhook{URL: "https://authz.example.com/review"}
	return spec
}
