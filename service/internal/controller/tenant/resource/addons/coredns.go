package addons

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/grant"
	"berth.dev/berth/service/internal/kube/podspec"
)

const corefile = `.:53 {
    errors
    health {
        lameduck 5s
    }
    ready
    kubernetes %s in-addr.arpa ip6.arpa {
        pods insecure
        fallthrough in-addr.arpa ip6.arpa
        ttl 30
    }
    prometheus :9153
    forward . /etc/resolv.conf
    cache 30
    loop
    loadbalance
}
`

// coreDNS has no reload plugin: a new Corefile goes to new pods, and the old ones serve on if those cannot start.
func coreDNS(cc *controllercontext.Context) []runtime.Object {
	settings := cc.Spec.Addons.CoreDNS
	if !settings.On() {
		return nil
	}
	const name, service = "coredns", "kube-dns"
	files := map[string]string{"Corefile": fmt.Sprintf(corefile, cc.Spec.Network.DNSDomain)}
	if settings.ExtraCorefile != "" {
		files["Corefile"] += settings.ExtraCorefile + "\n"
	}

	container := podspec.Explained(name, cc.Object.Status.Components.CoreDNS)
	container.Args = []string{"-conf", "/etc/coredns/Corefile"}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/etc/coredns", ReadOnly: true}}
	container.Resources = *cmp.Or(settings.Resources, &corev1.ResourceRequirements{Requests: podspec.Requests("50m", "70Mi")})
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, 8181, "/ready", 2, 5)
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTP, 8080, "/health", 20, 6)
	container.SecurityContext.Capabilities.Add = []corev1.Capability{"NET_BIND_SERVICE"}

	pod := podspec.Restricted()
	podspec.Spread(&pod, app(service))
	pod.ServiceAccountName, pod.AutomountServiceAccountToken = name, new(true)
	pod.DNSPolicy, pod.PriorityClassName = corev1.DNSDefault, "system-cluster-critical"
	// An image whose program lacks the file capability can then take port 53 too.
	pod.SecurityContext.Sysctls = []corev1.Sysctl{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "53"}}
	pod.Tolerations = []corev1.Toleration{{Key: "CriticalAddonsOnly", Operator: corev1.TolerationOpExists}}
	pod.Containers, pod.Volumes = []corev1.Container{container}, []corev1.Volume{podspec.ConfigMapVolume("config", name)}

	front := &corev1.Service{ObjectMeta: system(service), Spec: corev1.ServiceSpec{
		ClusterIP: cc.Object.Status.DNSServiceIP,
		Selector:  app(service),
		Ports: []corev1.ServicePort{
			{Name: "dns", Protocol: corev1.ProtocolUDP, Port: 53, TargetPort: intstr.FromInt32(53)},
			{Name: "dns-tcp", Protocol: corev1.ProtocolTCP, Port: 53, TargetPort: intstr.FromInt32(53)},
			{Name: "metrics", Protocol: corev1.ProtocolTCP, Port: 9153, TargetPort: intstr.FromInt32(9153)},
		},
	}}
	front.Labels = app(service)

	follow := []string{"list", "watch"}
	return append(grant.Everywhere("berth:coredns", grant.Account(name),
		rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"endpoints", "namespaces", "pods", "services"}, Verbs: follow},
		rbacv1.PolicyRule{APIGroups: []string{discoveryv1.GroupName}, Resources: []string{"endpointslices"}, Verbs: follow}),
		&corev1.ServiceAccount{ObjectMeta: system(name)},
		&corev1.ConfigMap{ObjectMeta: system(name), Data: files},
		front,
		podspec.Surging(system(name), app(service), cmp.Or(settings.Replicas, 2), template(service, pod, files)),
	)
}
