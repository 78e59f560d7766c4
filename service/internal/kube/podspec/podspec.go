// Package podspec holds what Berth's pods have in common.
package podspec

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const unprivilegedUser int64 = 65532

// ControlPlanePriorityClass is the chart's PriorityClass for the pods that serve a tenant.
const ControlPlanePriorityClass = "berth-control-plane"

// The ports at which the gateway reaches a tenant's pods.
const (
	APIPort         = 6443
	TunnelAgentPort = 8132
)

// Annotations on control plane pods, which more than their own controller reads.
const (
	// VersionAnnotation is the Kubernetes version that the pod runs.
	VersionAnnotation = "berth.dev/version"
	// TemplateAnnotation digests the pod's template and the files that it mounts.
	TemplateAnnotation = "berth.dev/template"
)

// Restricted returns a pod that meets the "restricted" Pod Security level, and mounts no token.
func Restricted() corev1.PodSpec {
	return corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot:   new(true),
			RunAsUser:      new(unprivilegedUser),
			RunAsGroup:     new(unprivilegedUser),
			FSGroup:        new(unprivilegedUser),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
}

// LeaveUserOpen takes the IDs out of a [Restricted] pod, for a cluster that assigns its own and refuses any other, as OpenShift does.
func LeaveUserOpen(pod *corev1.PodSpec) {
	pod.SecurityContext.RunAsUser, pod.SecurityContext.RunAsGroup, pod.SecurityContext.FSGroup = nil, nil, nil
}

// Container returns a container for a [Restricted] pod.
func Container(name, image string, command ...string) corev1.Container {
	return corev1.Container{
		Name:            name,
		Image:           image,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Command:         command,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// Literal keeps the kubelet from expanding $(NAME) in an argument.
func Literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// FieldEnv returns a variable that holds a field of the pod.
func FieldEnv(name, fieldPath string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: fieldPath}}}
}

// SecretVolume returns a volume that only the pod's user can read. Without keys it holds the whole Secret.
func SecretVolume(name, secretName string, keys ...string) corev1.Volume {
	source := &corev1.SecretVolumeSource{SecretName: secretName, DefaultMode: new(int32(0o440))}
	for _, key := range keys {
		source.Items = append(source.Items, corev1.KeyToPath{Key: key, Path: key})
	}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: source}}
}

// Probe returns an HTTP probe that fails after period times failures seconds.
func Probe(scheme corev1.URIScheme, port int32, path string, period, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Scheme: scheme, Port: intstr.FromInt32(port), Path: path}},
		PeriodSeconds:    period,
		FailureThreshold: failures,
		TimeoutSeconds:   5,
	}
}

// Requests returns a container's requests.
func Requests(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

// ConfigMapVolume returns a volume that holds a whole ConfigMap.
func ConfigMapVolume(name, configMapName string) corev1.Volume {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMapName}}
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: source}}
}

// Explained is a [Container] whose status has the end of its log after a crash, from where a condition can quote it.
func Explained(name, image string, command ...string) corev1.Container {
	container := Container(name, image, command...)
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	return container
}

// StorePriorityClass is the chart's PriorityClass for the pods on which all tenants of a store depend.
const StorePriorityClass = "berth-store"

// Image is Berth's own image, and how to pull it.
type Image struct {
	Reference   string
	PullPolicy  string
	PullSecrets []string
}

// Container runs a command of Berth's, and gives pod what it needs to pull the image.
func (i Image) Container(pod *corev1.PodSpec, name string, args ...string) corev1.Container {
	for _, secret := range i.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: secret})
	}
	container := Explained(name, i.Reference, append([]string{"/berth"}, args...)...)
	container.ImagePullPolicy = corev1.PullPolicy(i.PullPolicy)
	return container
}
