package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Settings go to the TenantCluster's fields of the same names, in its spec or its spec.controlPlane.
type Settings struct {
	// Endpoint says how clients reach the API server.
	// +optional
	// +kubebuilder:default={}
	Endpoint v1alpha1.Endpoint `json:"endpoint,omitzero"`

	// DataStore chooses the etcd that holds the data.
	// +optional
	DataStore v1alpha1.DataStoreChoice `json:"dataStore,omitzero"`

	// APIServer configures the kube-apiserver container.
	// +optional
	APIServer v1alpha1.Component `json:"apiServer,omitzero"`

	// ControllerManager configures the kube-controller-manager container.
	// +optional
	ControllerManager v1alpha1.Component `json:"controllerManager,omitzero"`

	// Scheduler configures the kube-scheduler container.
	// +optional
	Scheduler v1alpha1.Component `json:"scheduler,omitzero"`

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
	Sidecars []v1alpha1.Sidecar `json:"sidecars,omitempty"`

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

	// PriorityClassName is the pods' priority class.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// ImagePullSecrets are Secrets of this namespace with which to pull the images.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// Kubelet sets the configuration that joining nodes read.
	// +optional
	Kubelet v1alpha1.Kubelet `json:"kubelet,omitzero"`

	// Addons are what Berth runs inside the cluster.
	// +optional
	Addons v1alpha1.Addons `json:"addons,omitzero"`

	// Authentication adds ways to log in, beside client certificates.
	// +optional
	Authentication v1alpha1.Authentication `json:"authentication,omitzero"`

	// Authorization adds a way to decide on requests, beside RBAC.
	// +optional
	Authorization v1alpha1.Authorization `json:"authorization,omitzero"`

	// Encryption says how Secrets are encrypted in the store.
	// +optional
	Encryption v1alpha1.Encryption `json:"encryption,omitzero"`

	// Audit turns on the audit log.
	// +optional
	Audit v1alpha1.Audit `json:"audit,omitzero"`

	// Certificates configures the certificates, and starts rotations of the keys.
	// +optional
	Certificates v1alpha1.Certificates `json:"certificates,omitzero"`

	// Backup says where backups go, and when they are taken.
	// +optional
	Backup v1alpha1.Backup `json:"backup,omitzero"`

	// DeletionPolicy says what happens to data and keys when the Cluster is deleted. Left out, the tenant
	// keeps the one that it has, which at first is Delete.
	// +optional
	DeletionPolicy v1alpha1.DeletionPolicy `json:"deletionPolicy,omitempty"`
}
