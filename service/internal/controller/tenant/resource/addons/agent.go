package addons

import (
	"crypto/sha256"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/grant"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/podspec"
)

// The agent's ports on each node's loopback.
const (
	agentHealthPort = 8093
	agentAdminPort  = 8094
)

const agentTokenDir = "/var/run/secrets/tunnel"

// agent is the nodes' end of the tunnel.
func agent(cc *controllercontext.Context) []runtime.Object {
	address := cc.Object.Status.Tunnel
	if !address.Needed || address.Host == "" {
		return nil
	}
	const name = key.Agent
	keys, images := key.AgentKeys(cc.Record), cc.Object.Status.Components
	loopback := ownLoopback(keys, address, images.KonnectivityAgent)
	container := podspec.Explained(name, images.KonnectivityAgent, "/proxy-agent",
		"--proxy-server-host="+address.Host,
		fmt.Sprintf("--proxy-server-port=%d", address.Port),
		"--ca-cert="+key.Path(key.TunnelCA+".crt"),
		"--service-account-token-path="+agentTokenDir+"/token",
		// "host" matches an address of either family.
		"--agent-identifiers=host=$(HOST_IP)",
		// Servers share one address, so only dialing on finds a new one.
		"--sync-forever=true",
		"--sync-interval=2s",
		"--sync-interval-cap=5s",
		"--keepalive-time=35s",
		"--health-server-host="+loopback,
		fmt.Sprintf("--health-server-port=%d", agentHealthPort),
		fmt.Sprintf("--admin-server-port=%d", agentAdminPort),
		"--admin-bind-address="+loopback,
	)
	container.Env = []corev1.EnvVar{podspec.FieldEnv("HOST_IP", "status.hostIP")}
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: "files", MountPath: key.FilesDir, ReadOnly: true}, {Name: "token", MountPath: agentTokenDir, ReadOnly: true},
	}
	container.Resources.Requests = podspec.Requests("5m", "24Mi")
	// A rolling change counts an agent only once it is connected.
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, agentHealthPort, "/readyz", 2, 3)
	// An agent that found its address taken, as in "kubectl rollout restart", runs on without its ports until it is started again.
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTP, agentHealthPort, "/healthz", 10, 3)
	container.ReadinessProbe.HTTPGet.Host, container.LivenessProbe.HTTPGet.Host = loopback, loopback

	pod := podspec.Restricted()
	pod.TerminationGracePeriodSeconds = new(int64(2))
	pod.ServiceAccountName, pod.Containers = name, []corev1.Container{container}
	pod.Volumes = []corev1.Volume{podspec.SecretVolume("files", name), tokenVolume()}

	secret := &corev1.Secret{ObjectMeta: system(name), Data: key.AgentFiles(cc.Record.Keys)}
	set := onEveryNode(name, pod, keys)
	set.Spec.UpdateStrategy = allAtOnce()
	reviews := rbacv1.PolicyRule{APIGroups: []string{"authentication.k8s.io"}, Resources: []string{"tokenreviews"}, Verbs: []string{"create"}}
	return append(grant.Everywhere("berth:tunnel", grant.User(key.TunnelUser), reviews), &corev1.ServiceAccount{ObjectMeta: system(name)}, secret, set)
}

// tokenVolume holds a token that is bound to the agent's pod, and good for nothing but the tunnel.
func tokenVolume() corev1.Volume {
	token := &corev1.ServiceAccountTokenProjection{Audience: key.AgentAudience, ExpirationSeconds: new(int64(3600)), Path: "token"}
	return corev1.Volume{Name: "token", VolumeSource: corev1.VolumeSource{
		Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}}},
	}}
}

// ownLoopback is an address in 127.128.0.0/9 that follows from a pod's settings, so that an agent and its successor can run side by side.
func ownLoopback(settings ...any) string {
	sum := sha256.Sum256([]byte(naming.Digest(26, settings...)))
	return netip.AddrFrom4([4]byte{127, sum[0] | 128, sum[1], sum[2]%254 + 1}).String()
}
