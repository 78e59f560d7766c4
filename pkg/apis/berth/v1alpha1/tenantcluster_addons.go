package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Kubelet sets the configuration that joining nodes read.
type Kubelet struct {
	// Config is merged into the KubeletConfiguration. Nodes read it when they join or are upgraded.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`
}

// Addons are what Berth runs inside a tenant.
type Addons struct {
	// CoreDNS is the cluster DNS.
	// +optional
	CoreDNS CoreDNS `json:"coreDNS,omitzero"`
	// KubeProxy routes the tenant's Services on its nodes.
	// +optional
	KubeProxy KubeProxy `json:"kubeProxy,omitzero"`
	// Konnectivity is a tunnel that nodes open to the control plane. Logs, exec and all webhook calls
	// go through it, so nodes may be behind NAT.
	// +optional
	Konnectivity Switch `json:"konnectivity,omitzero"`
	// CNI is the pod network of nodes that are pods or microVMs. Turn it off to bring your own. Other nodes never have it.
	// +optional
	CNI Switch `json:"cni,omitzero"`
	// Storage is the default StorageClass berth-local, whose volumes are on the disks of nodes that are pods or microVMs.
	// +optional
	Storage Switch `json:"storage,omitzero"`
	// LoadBalancers gives each Service of type LoadBalancer one of the management cluster's, which leads to nodes that are pods or microVMs.
	// +optional
	LoadBalancers Switch `json:"loadBalancers,omitzero"`
	// Manifests are applied inside the tenant, such as a CNI's. An object that Berth made is pruned when no source holds it any more.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Manifests []ManifestSource `json:"manifests,omitempty"`
	// AllowPrune names the objects that may be pruned although data goes with them, as Kind/name or Kind/namespace/name.
	// Without that, Berth keeps each CustomResourceDefinition, Namespace, PersistentVolume and PersistentVolumeClaim,
	// and each object that owns a claim.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=400
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9]+(/[^/*\s]+){1,2}$`
	AllowPrune []string `json:"allowPrune,omitempty"`
}

// Switch turns an addon on or off.
type Switch struct {
	// Enabled is true unless it is set to false, which removes the addon.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
}

// On reports whether the addon is wanted.
func (s Switch) On() bool { return s.Enabled == nil || *s.Enabled }

// CoreDNS configures the cluster DNS.
type CoreDNS struct {
	Switch `json:",inline"`
	// Replicas is the number of pods. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	Replicas int32 `json:"replicas,omitempty"`

	// Resources replaces the default requests, which are 50m and 70Mi.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// ExtraCorefile is added to the end of the Corefile: whole server blocks, such as one for another zone.
	// +optional
	// +kubebuilder:validation:MaxLength=16384
	ExtraCorefile string `json:"extraCorefile,omitempty"`
}

// KubeProxy shapes kube-proxy.
type KubeProxy struct {
	Switch `json:",inline"`
	// Config is merged into the KubeProxyConfiguration.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`
}

// ManifestSource names an object of the tenant's namespace, each of whose keys holds YAML or JSON documents, plain or gzipped.
// +kubebuilder:validation:XValidation:rule="has(self.secretName) != has(self.configMapName)",message="set exactly one of secretName and configMapName"
type ManifestSource struct {
	// ConfigMapName names a ConfigMap.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ConfigMapName string `json:"configMapName,omitempty"`
	// SecretName names a Secret.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	SecretName string `json:"secretName,omitempty"`
}
