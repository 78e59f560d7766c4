package addons

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/service/internal/pki"
	"berth.dev/berth/service/internal/podspec"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

// The agent's ports on each node's loopback.
const (
	agentHealthPort = 8093
	agentAdminPort  = 8094
)

// agent is the nodes' end of the tunnel. Its certificate needs no API server to be checked.
func agent(cc *controllercontext.Context) []runtime.Object {
	address := cc.Object.Status.Tunnel
	if !address.Needed || address.Host == "" {
		return nil
	}
	const name = "konnectivity-agent"
	files := pki.Bundle{key.TunnelCA + ".crt": cc.Keyring.Keys.Pair(key.TunnelCA).Cert}
	files.Put(key.TunnelAgent, cc.Keyring.Keys.Pair(key.TunnelAgent))

	container := podspec.Container(name, cc.Object.Status.Components.KonnectivityAgent, "/proxy-agent",
		"--proxy-server-host="+address.Host,
		fmt.Sprintf("--proxy-server-port=%d", address.Port),
		"--ca-cert="+key.Path(key.TunnelCA+".crt"),
		"--agent-cert="+key.Path(key.TunnelAgent+".crt"),
		"--agent-key="+key.Path(key.TunnelAgent+".key"),
		// "host" matches an address of either family.
		"--agent-identifiers=host=$(HOST_IP)",
		// Servers share one address, so only dialing on finds a new one.
		"--sync-forever=true",
		"--sync-interval=2s",
		"--sync-interval-cap=5s",
		"--keepalive-time=35s",
		"--health-server-host=127.0.0.1",
		fmt.Sprintf("--health-server-port=%d", agentHealthPort),
		fmt.Sprintf("--admin-server-port=%d", agentAdminPort),
	)
	container.Env = []corev1.EnvVar{podspec.FieldEnv("HOST_IP", "status.hostIP")}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "files", MountPath: key.FilesDir, ReadOnly: true}}
	container.Resources.Requests = podspec.Requests("5m", "24Mi")
	// A rolling change goes on to the next node only once this one is connected again.
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, agentHealthPort, "/readyz", 2, 3)
	container.ReadinessProbe.HTTPGet.Host = "127.0.0.1"

	pod := podspec.Restricted(nil)
	pod.TopologySpreadConstraints, pod.TerminationGracePeriodSeconds = nil, new(int64(2))
	pod.Containers, pod.Volumes = []corev1.Container{container}, []corev1.Volume{podspec.SecretVolume("files", name)}
	return []runtime.Object{&corev1.Secret{ObjectMeta: system(name), Data: files}, onEveryNode(name, pod, files)}
}
