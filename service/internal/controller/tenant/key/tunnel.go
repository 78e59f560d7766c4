package key

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// The tunnel server's ports.
const (
	// AgentPort takes the nodes' connections, and is the default of the tunnel's Service.
	AgentPort = podspec.TunnelAgentPort
	// EgressPort takes the API servers' connections.
	EgressPort = 8131
)

// How the tunnel's servers and agents are known inside the tenant.
const (
	// Agent names the agents' DaemonSet, Secret and service account.
	Agent = "konnectivity-agent"
	// AgentAudience is that of agents' tokens, so that the API server takes none of them as a credential.
	AgentAudience = "berth-tunnel"
	// TunnelUser is who the servers are to the API server.
	TunnelUser = "berth-tunnel"
)

// TunnelCAs returns the certificates that verify the tunnel's servers and their clients.
func TunnelCAs(keys pki.Bundle) []byte { return keys.Trusted(TunnelCA, OtherTunnelCA) }

// AgentFiles returns the content of the agents' Secret.
func AgentFiles(keys pki.Bundle) pki.Bundle { return pki.Bundle{TunnelCA + ".crt": TunnelCAs(keys)} }

// AgentKeys is all of a keyring whose change must replace the agents. Their pods carry its digest.
func AgentKeys(record *tenantrecord.Record) any {
	// New pods get tokens of a new key as soon as every API server signs with it, however short the overlap.
	state := record.Rotation.ServiceAccount
	signer := state.Completed
	if state.Stage == v1alpha1.StageMoving || state.Stage == v1alpha1.StageDropping {
		signer = state.Target
	}
	return []any{AgentFiles(record.Keys), signer}
}

// Tunnel names the tunnel's Deployment, Secret and NetworkPolicy, and the Service that nodes dial.
func Tunnel(t *v1alpha1.TenantCluster) metav1.ObjectMeta { return named(t, naming.TunnelSuffix) }

// Egress names the Service that API servers dial.
func Egress(t *v1alpha1.TenantCluster) metav1.ObjectMeta { return named(t, "-egress") }

// EgressHost is the DNS name of that Service.
func EgressHost(t *v1alpha1.TenantCluster) string { return Egress(t).Name + "." + t.Namespace + ".svc" }

// TunnelSelector selects the tunnel's pods.
func TunnelSelector(t *v1alpha1.TenantCluster) map[string]string {
	return podspec.TunnelOf(t.Status.ID)
}

// TunnelObjects names all that the tunnel is made of.
func TunnelObjects(t *v1alpha1.TenantCluster) []client.Object {
	return []client.Object{
		&appsv1.Deployment{ObjectMeta: Tunnel(t)},
		&corev1.Service{ObjectMeta: Tunnel(t)},
		&corev1.Service{ObjectMeta: Egress(t)},
		&corev1.Secret{ObjectMeta: Tunnel(t)},
		&networkingv1.NetworkPolicy{ObjectMeta: Tunnel(t)},
	}
}

// TunnelPort is the port for nodes to dial, or 0 for a node port that has yet to be assigned.
func TunnelPort(spec v1alpha1.Endpoint, current v1alpha1.TunnelStatus) int32 {
	return port(spec.Type, spec.TunnelPort, AgentPort, current.Type, current.Port)
}

// NeedsTunnelService is true from the first Node on. A port that the user chose is taken at once, so that a clash shows at once.
func NeedsTunnelService(spec *v1alpha1.TenantClusterSpec, current v1alpha1.TunnelStatus) bool {
	return spec.Addons.Konnectivity.On() && (current.Needed || spec.Endpoint.TunnelPort != 0)
}
