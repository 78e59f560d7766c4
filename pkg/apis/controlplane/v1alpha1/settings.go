package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"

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
