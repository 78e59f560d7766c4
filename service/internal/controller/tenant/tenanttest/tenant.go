// Package tenanttest holds what the tests of the TenantCluster controller share:
// sample tenants, a simulated management cluster, and a runner for tables of cases.
package tenanttest

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/gatewayname"
)

// The settings of the simulated operator, and the facts of the sample tenant.
const (
	BerthNamespace = "berth-system"
	Registry       = "registry.k8s.io"
	StoreName      = "default"
	Version        = "v1.34.3"
	Host           = "api.example.com"
	HostAddress    = "192.0.2.10"
	NodePort       = 30443
	TunnelNodePort = 30132
	ClusterIP      = "10.0.0.7"
)

var (
	// Now is when a [World] begins.
	Now = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)
	// ID is the ID of team/demo, the tenant of a [World].
	ID = key.NewID(Tenant("team", "demo"))
)

// AuditPolicy is the smallest valid policy.
const AuditPolicy = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Metadata\n"

// Components returns the images of the simulated operator.
func Components() v1alpha1.Components {
	return v1alpha1.Components{
		ImageRegistry:      Registry,
		CoreDNS:            "example.com/coredns:v1",
		KonnectivityServer: "example.com/proxy-server:v1",
		KonnectivityAgent:  "example.com/proxy-agent:v1",
	}
}

// Releases returns those through which the simulated operator crosses several minors.
func Releases() []string { return []string{"v1.33.5", "v1.34.3", "v1.35.2", "v1.36.1"} }

// Tenant returns a tenant that sets only its version, with the CRD's defaults filled in.
func Tenant(namespace, name string) *v1alpha1.TenantCluster {
	return &v1alpha1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID("uid:" + namespace + "/" + name), Generation: 1},
		Spec:       Spec(),
	}
}

// Spec returns the spec of [Tenant].
func Spec() v1alpha1.TenantClusterSpec {
	return v1alpha1.TenantClusterSpec{
		Version:        Version,
		ControlPlane:   v1alpha1.ControlPlane{Replicas: new(int32(1))},
		Endpoint:       v1alpha1.Endpoint{Type: v1alpha1.EndpointNodePort},
		Network:        v1alpha1.Network{PodCIDRs: []string{"10.244.0.0/16"}, ServiceCIDRs: []string{"10.96.0.0/12"}, DNSDomain: "cluster.local"},
		DeletionPolicy: v1alpha1.DeletionPolicyDelete,
	}
}

// FullSpec returns a valid spec with every option on but manifests. It mounts
// the Secret "webhook" and the ConfigMap "audit".
func FullSpec() v1alpha1.TenantClusterSpec {
	return v1alpha1.TenantClusterSpec{
		Version:      Version,
		ControlPlane: fullControlPlane(),
		Endpoint: v1alpha1.Endpoint{
			Type:              v1alpha1.EndpointLoadBalancer,
			Host:              Host,
			Port:              443,
			TunnelPort:        8443,
			TunnelAnnotations: map[string]string{"example.com/scheme": "public"},
			ExtraSANs:         []string{"*.example.org", "2001:db8::2"},
			RetiredHosts:      []string{"old.example.com"},
			Annotations:       map[string]string{"example.com/scheme": "internal"},
			LoadBalancerClass: "example.com/balancer",
			SourceRanges:      []string{"192.0.2.0/24"},
		},
		Network: v1alpha1.Network{
			PodCIDRs:     []string{"10.32.0.0/25", "fd00:10::/40"},
			ServiceCIDRs: []string{"10.64.0.0/16", "fd00:20::/108"},
			DNSDomain:    "tenant.example",
		},
		Kubelet: v1alpha1.Kubelet{Config: &runtime.RawExtension{Raw: []byte(`{"authentication":{"webhook":{"cacheTTL":"1m"}},"maxPods":50}`)}},
		Addons: v1alpha1.Addons{
			CoreDNS:   v1alpha1.CoreDNS{ExtraCorefile: "example.org:53 {\n    forward . 192.0.2.53\n}"},
			KubeProxy: v1alpha1.KubeProxy{Config: &runtime.RawExtension{Raw: []byte(`{"mode":"nftables"}`)}},
		},
		Authentication: v1alpha1.Authentication{
			ServiceAccountIssuer: "https://issuer.example.com/demo",
			OIDC: []v1alpha1.OIDC{
				{IssuerURL: "https://id.example.com", Audiences: []string{"berth"}, UsernameClaim: "sub", GroupsClaim: "groups", GroupsPrefix: "id:"},
			},
		},
		Audit:              v1alpha1.Audit{Policy: AuditPolicy},
		DataStore:          v1alpha1.DataStoreChoice{Name: StoreName},
		DeletionPolicy:     v1alpha1.DeletionPolicyRetain,
		DeletionProtection: true,
	}
}

func fullControlPlane() v1alpha1.ControlPlane {
	return v1alpha1.ControlPlane{
		Replicas: new(int32(3)),
		APIServer: v1alpha1.Component{
			ExtraArgs:    []v1alpha1.Arg{{Name: "event-ttl", Value: "2h"}, {Name: "external-hostname", Value: "$(POD_IP)"}},
			ExtraVolumes: []v1alpha1.Volume{{MountPath: "/etc/webhook", SecretName: "webhook"}, {MountPath: "/etc/audit", ConfigMapName: "audit"}},
			Resources: &corev1.ResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m")},
				Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")},
			},
		},
		ControllerManager: v1alpha1.Component{ExtraArgs: []v1alpha1.Arg{{Name: "node-monitor-period", Value: "10s"}}},
		Scheduler:         v1alpha1.Component{ExtraArgs: []v1alpha1.Arg{{Name: "v", Value: "2"}}},
		NodeSelector:      map[string]string{"example.com/pool": "control-planes"},
		Tolerations:       []corev1.Toleration{{Key: "example.com/dedicated", Operator: corev1.TolerationOpExists}},
		Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: "example.com/spot", Operator: corev1.NodeSelectorOpDoesNotExist},
			}}},
		}}},
		PriorityClassName: "tenants",
		ImagePullSecrets:  []corev1.LocalObjectReference{{Name: "registry"}},
	}
}

// DataStore returns a store whose Ready condition has the given status.
func DataStore(name string, ready metav1.ConditionStatus) *v1alpha1.DataStore {
	reason := v1alpha1.ReasonAvailable
	if ready != metav1.ConditionTrue {
		reason = v1alpha1.ReasonVolumePending
	}
	return &v1alpha1.DataStore{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     v1alpha1.DataStoreStatus{Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: ready, Reason: reason}}},
	}
}

// Gateway is the one that the simulated operator knows of.
var Gateway = gatewayname.Gateway{Domain: "fleet.example", Port: 443, NodeImage: "registry.example/berth:1"}

// GatewayHost is the name of team/demo there.
const GatewayHost = "demo.team.fleet.example"
