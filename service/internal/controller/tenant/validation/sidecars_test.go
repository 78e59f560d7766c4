package validation

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

// extended edits a spec that has a sidecar and all that goes with one.
func extended(more edit) edit {
	return func(s *v1alpha1.TenantClusterSpec) {
		*s = tt.ExtendedSpec()
		more(s)
	}
}

func sidecar(change func(*v1alpha1.Sidecar)) edit {
	return extended(func(s *v1alpha1.TenantClusterSpec) { change(&s.ControlPlane.Sidecars[0]) })
}

func socket(path string) edit {
	return extended(func(s *v1alpha1.TenantClusterSpec) { s.Encryption.KMSSocket = path })
}

func podLabel(name, value string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.ControlPlane.PodLabels = map[string]string{name: value} }
}

func TestAcceptRefusesExtensions(t *testing.T) {
	const first, labels, reserved = "spec.controlPlane.sidecars[0]", "spec.controlPlane.podLabels", "belongs to Berth"
	type spec = v1alpha1.TenantClusterSpec
	annotated := func(name string) edit {
		return func(s *spec) { s.ControlPlane.PodAnnotations = map[string]string{name: "x"} }
	}
	fromSecret := func(name string, optional bool) edit {
		from := &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Key: "token", Optional: &optional}
		return sidecar(func(s *v1alpha1.Sidecar) {
			s.Env = []corev1.EnvVar{{Name: "A", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: from}}}
		})
	}
	alone := extended(func(s *spec) { s.ControlPlane.Sidecars = nil })
	refusals{
		"a program's name": {sidecar(func(s *v1alpha1.Sidecar) { s.Name = "kube-apiserver" }), first + ".name", "does not begin with kube-"},
		"a name twice": {
			extended(func(s *spec) { s.ControlPlane.Sidecars = slices.Repeat(s.ControlPlane.Sidecars, 2) }), "spec.controlPlane.sidecars[1].name", "its own name",
		},
		"a Secret without a name":        {fromSecret("", false), first + ".env[0]", "name a Secret"},
		"an optional Secret":             {fromSecret("vault", true), first + ".env[0]", "optional cannot be used"},
		"no image":                       {sidecar(func(s *v1alpha1.Sidecar) { s.Image = " " }), first + ".image", "such as"},
		"a mount over the shared folder": {sidecar(func(s *v1alpha1.Sidecar) { s.ExtraVolumes[0].MountPath = "/shared/x" }), first + ".extraVolumes[0]", "overlaps"},
		"the same in the API server":     {extended(mounts("a", "/shared")), "spec.controlPlane.apiServer.extraVolumes[0]", "choose another"},
		"a socket elsewhere":             {socket("/shared/../etc/berth/x"), "spec.encryption.kmsSocket", "such as /shared/kms.sock"},
		"a socket that nobody serves":    {alone, "spec.encryption.kmsSocket", "add the plugin"},
		"a file that nobody ships":       {alone, "spec.audit.toFile", "a sidecar that ships"},
		"a webhook in the clear":         {extended(func(s *spec) { s.Authorization.Webhook.URL = "http://a" }), "spec.authorization.webhook.url", "https"},

		"another tenant's ID":      {podLabel(v1alpha1.TenantIDLabel, "x"), labels, reserved},
		"the operator's component": {podLabel("app.kubernetes.io/component", "operator"), labels, reserved},
		"the ReplicaSet's label":   {podLabel("pod-template-hash", "x"), labels, reserved},
		"a value with a space":     {podLabel("team", "a b"), labels + "[team]", "63 letters"},
		"another proxy":            {func(s *spec) { s.Endpoint.Labels = map[string]string{"service.kubernetes.io/headless": ""} }, "spec.endpoint.labels", reserved},
		"no AppArmor":              {annotated("container.apparmor.security.beta.kubernetes.io/kube-apiserver"), "spec.controlPlane.podAnnotations", reserved},
		"a configuration file":     {annotated("config.berth.dev/authorization-config"), "spec.controlPlane.podAnnotations", reserved},
		"Local on any node":        {func(s *spec) { s.Endpoint.ExternalTrafficPolicy = "Local" }, "spec.endpoint.externalTrafficPolicy", "with a host"},
	}.run(t)
}

func TestAcceptNormalisesExtensions(t *testing.T) {
	spellings{
		"a socket as a URL": {socket(" unix:///shared//kms.sock\n"), socket("/shared/kms.sock")},
		"a sidecar's name":  {sidecar(func(s *v1alpha1.Sidecar) { s.Name = " KMS" }), socket("/shared/kms.sock")},
		"a common label":    {podLabel("app.kubernetes.io/part-of", "shop "), podLabel("app.kubernetes.io/part-of", "shop")},
	}.run(t)
}
