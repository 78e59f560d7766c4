package tunnel

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/exposure"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/podspec"
)

const (
	healthPort = 8134
	// maxServers is enough to survive the loss of one. Each agent must find every server.
	maxServers = 2
)

// agentService also leads to servers that are not ready, since none is before an agent has reached it.
func agentService(cc *controllercontext.Context) exposure.Service {
	spec := cc.Exposed()
	service := exposure.Service{
		ObjectMeta: key.Tunnel(cc.Object),
		Selector:   key.TunnelSelector(cc.Object),
		PodPort:    key.AgentPort,
		Field:      "tunnelPort",
		Chosen:     spec.TunnelPort,
		Kept:       key.TunnelPort(spec, cc.Object.Status.Tunnel),
		Unready:    true,
	}
	if service.Annotations = spec.TunnelAnnotations; len(service.Annotations) == 0 {
		service.Annotations = spec.Annotations
	}
	return service
}

// egressService leads only to servers that have an agent.
func egressService(cc *controllercontext.Context) *corev1.Service {
	return &corev1.Service{ObjectMeta: key.Egress(cc.Object), Spec: corev1.ServiceSpec{
		Selector: key.TunnelSelector(cc.Object),
		Ports:    []corev1.ServicePort{{Name: "egress", Port: key.EgressPort, TargetPort: intstr.FromInt32(key.EgressPort)}},
	}}
}

func secret(cc *controllercontext.Context) *corev1.Secret {
	files := pki.Bundle{key.TunnelCA + ".crt": key.TunnelCAs(cc.Record.Keys)}
	files.Put(key.TunnelServer, cc.Record.Keys.Pair(key.TunnelServer))
	files[key.CA+".crt"] = cc.Record.Keys.Trusted(key.CA, key.OtherCA)
	files.Put(key.TunnelReviewer, cc.Record.Keys.Pair(key.TunnelReviewer))
	// The Service's address spares the servers DNS.
	server := "https://" + key.Address(cc.Object.Status.Endpoint.ClusterIP, key.ServicePort(cc.Service))
	files[key.KubeconfigFile(key.TunnelReviewer)] = []byte(document.YAML(document.Kubeconfig(
		document.Document{"server": server, "tls-server-name": "kubernetes", "certificate-authority": key.Path(key.CA + ".crt")},
		document.Document{"client-certificate": key.Path(key.TunnelReviewer + ".crt"), "client-key": key.Path(key.TunnelReviewer + ".key")},
	)))
	return &corev1.Secret{ObjectMeta: key.Tunnel(cc.Object), Data: files}
}

// networkPolicy lets the servers dial nothing but the API servers, which check agents' tokens.
func networkPolicy(cc *controllercontext.Context) *networkingv1.NetworkPolicy {
	apiServers := podspec.Pods(key.Selector(cc.Object))
	return &networkingv1.NetworkPolicy{ObjectMeta: key.Tunnel(cc.Object), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: key.TunnelSelector(cc.Object)},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		Egress:      []networkingv1.NetworkPolicyEgressRule{{Ports: podspec.Ports(corev1.ProtocolTCP, key.APIPort), To: apiServers}},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			{Ports: podspec.Ports(corev1.ProtocolTCP, key.AgentPort)},
			{Ports: podspec.Ports(corev1.ProtocolTCP, key.EgressPort), From: apiServers},
		},
	}}
}

func deployment(cc *controllercontext.Context, files *corev1.Secret) *appsv1.Deployment {
	ca, certificate, privateKey := key.Path(key.TunnelCA+".crt"), key.Path(key.TunnelServer+".crt"), key.Path(key.TunnelServer+".key")
	container := podspec.Explained("konnectivity-server", cc.Object.Status.Components.KonnectivityServer, "/proxy-server",
		"--mode=http-connect",
		"--server-id=$(POD_NAME)",
		// A kubelet is reached through its own node, which may be behind a NAT of its own.
		"--proxy-strategies=destHost,default",
		fmt.Sprintf("--server-port=%d", key.EgressPort),
		"--server-ca-cert="+ca, "--server-cert="+certificate, "--server-key="+privateKey,
		fmt.Sprintf("--agent-port=%d", key.AgentPort),
		// Only an agent with a token of its own pod is admitted. The token ends with that pod, and so with its node.
		"--agent-namespace="+metav1.NamespaceSystem,
		"--agent-service-account="+key.Agent,
		"--authentication-audience="+key.AgentAudience,
		"--kubeconfig="+key.Path(key.KubeconfigFile(key.TunnelReviewer)),
		// Each agent dials every two seconds to find new servers, so the default of 5 would do for just ten nodes.
		"--kubeconfig-qps=2500",
		"--kubeconfig-burst=2500",
		"--cluster-cert="+certificate, "--cluster-key="+privateKey,
		fmt.Sprintf("--health-port=%d", healthPort),
		// Keeps NATs from dropping the connection, and finds a node that has died.
		"--keepalive-time=15s",
	)
	container.Env = []corev1.EnvVar{podspec.FieldEnv("POD_NAME", "metadata.name")}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "files", MountPath: key.FilesDir, ReadOnly: true}}
	container.Resources.Requests = podspec.Requests("5m", "24Mi")
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, healthPort, "/readyz", 2, 1)
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTP, healthPort, "/healthz", 20, 6)
	container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}}

	selector := key.TunnelSelector(cc.Object)
	template := cc.PodTemplate(selector)
	template.Annotations[key.TemplateAnnotation] = naming.Digest(26, files.Data)
	template.Spec.Containers, template.Spec.Volumes = []corev1.Container{container}, []corev1.Volume{podspec.SecretVolume("files", files.Name)}
	return podspec.Surging(key.Tunnel(cc.Object), selector, min(key.Replicas(cc.Spec), maxServers), template)
}
