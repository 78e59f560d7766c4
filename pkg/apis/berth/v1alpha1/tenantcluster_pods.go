package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ControlPlane shapes a tenant's control plane pods.
type ControlPlane struct {
	// Replicas is the number of pods, from 1 to 10. They spread over zones and nodes where they can. The default is 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	Replicas *int32 `json:"replicas,omitempty"`

	// APIServer configures the kube-apiserver container.
	// +optional
	APIServer Component `json:"apiServer,omitzero"`
	// ControllerManager configures the kube-controller-manager container.
	// +optional
	ControllerManager Component `json:"controllerManager,omitzero"`
	// Scheduler configures the kube-scheduler container.
	// +optional
	Scheduler Component `json:"scheduler,omitzero"`

	// PodLabels are put on the control plane's pods and the tunnel's. Keys of Berth and of Kubernetes itself are refused.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	PodLabels map[string]string `json:"podLabels,omitempty"`

	// PodAnnotations are put on the same pods. Other programs act on annotations, so a TenantPolicy must allow each key, except
	// prometheus.io/*, karpenter.sh/do-not-disrupt and cluster-autoscaler.kubernetes.io/safe-to-evict.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`

	// Sidecars run beside each API server. A TenantPolicy must allow their images.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Sidecars []Sidecar `json:"sidecars,omitempty"`

	// ShutdownDelay is how long an API server goes on serving after it is told to stop, so that whatever sends it connections
	// can drop it first. It is at most 2m. The default is 30s for an endpoint of type LoadBalancer, and otherwise 4s.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+[ms])+$') && duration(self) <= duration('2m')",message="must be whole minutes and seconds with their units, such as 45s or 1m30s, and at most 2m"
	ShutdownDelay *metav1.Duration `json:"shutdownDelay,omitempty"`

	// NodeSelector limits the pods to management nodes with these labels.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are the pods' tolerations.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Affinity is the pods' affinity.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// PriorityClassName is the pods' priority class. The default is the chart's berth-control-plane.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// ImagePullSecrets are Secrets of this namespace with which to pull the images.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Component shapes one control plane container.
type Component struct {
	// ExtraArgs are flags that follow Berth's own. A flag may repeat. Flags that Berth owns are refused.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	ExtraArgs []Arg `json:"extraArgs,omitempty"`
	// ExtraVolumes are Secrets and ConfigMaps of this namespace, mounted read-only.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ExtraVolumes []Volume `json:"extraVolumes,omitempty"`
	// Resources replaces the container's default requests and memory limit.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	// GCPercent is the program's GOGC: more spends memory to save CPU. Unset, Go's 100 applies.
	// +optional
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=1000
	GCPercent int32 `json:"gcPercent,omitempty"`
}

// Arg is one command-line flag.
type Arg struct {
	// Name is the flag's name, such as event-ttl. Leading dashes are optional.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name"`
	// Value is passed exactly as written. A boolean flag needs "true" or "false".
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Value string `json:"value,omitempty"`
}

// Volume mounts one Secret or ConfigMap as a folder.
// +kubebuilder:validation:XValidation:rule="has(self.secretName) != has(self.configMapName)",message="set exactly one of secretName and configMapName"
type Volume struct {
	// Name is only a note for the reader. Berth does not use it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`
	// MountPath is the absolute path of the folder in the container.
	// +required
	// +kubebuilder:validation:MaxLength=256
	MountPath string `json:"mountPath"`
	// SecretName names a Secret of this namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	SecretName string `json:"secretName,omitempty"`
	// ConfigMapName names a ConfigMap of this namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ConfigMapName string `json:"configMapName,omitempty"`
}

// SharedDir is an empty folder that the API server shares with the sidecars. It lasts as long as the pod.
const SharedDir = "/shared"

// Sidecar is a container that starts before the API server and stops after it. It runs with the "restricted" Pod Security
// level and a read-only root, and can write to /shared. It gets none of the tenant's keys. While it is down, its pod is not ready.
type Sidecar struct {
	// Name is the container's.
	// +required
	// +kubebuilder:validation:MaxLength=50
	Name string `json:"name"`

	// Image is the container's.
	// +required
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image"`

	// Command replaces the image's entrypoint.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	Command []string `json:"command,omitempty"`

	// Args follow the command. As in any pod, $(NAME) stands for a variable of env.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=4096
	Args []string `json:"args,omitempty"`

	// Env are the container's variables.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Env []corev1.EnvVar `json:"env,omitempty"`

	// ExtraVolumes are Secrets and ConfigMaps of this namespace, mounted read-only.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ExtraVolumes []Volume `json:"extraVolumes,omitempty"`

	// Resources replaces the default, which requests 10m and 32Mi, and limits memory to 256Mi.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}
