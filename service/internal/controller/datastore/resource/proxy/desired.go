package proxy

import (
	"cmp"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	filesDir   = "/etc/berth"
	healthPort = 8080
	// stopDelay is how many seconds a pod takes new connections after it is told to stop, until every node has dropped it from the Service.
	stopDelay = 5
)

func (r *Resource) named(store string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.config.Namespace, Name: storekey.Proxy(store)}
}

func replicas(store *v1alpha1.DataStore) int32 {
	return *cmp.Or(store.Spec.Proxy.Replicas, new(int32(2)))
}

func (r *Resource) service(store string) *corev1.Service {
	return &corev1.Service{ObjectMeta: r.named(store), Spec: corev1.ServiceSpec{
		Selector: storekey.ProxySelector(store),
		Ports:    []corev1.ServicePort{{Name: "client", Port: storekey.ClientPort, TargetPort: intstr.FromInt32(storekey.ClientPort)}},
	}}
}

func (r *Resource) deployment(cc *controllercontext.Context, access etcd.Access, files map[string][]byte) *appsv1.Deployment {
	store, pod := cc.Object.Name, podspec.Restricted()
	selector, backend := storekey.ProxySelector(store), "--endpoints="+strings.Join(access.Endpoints, ",")
	if access.URL != nil {
		backend = "--postgres"
	}
	limit := *cmp.Or(cc.Object.Spec.Proxy.MemoryLimit, new(resource.MustParse("1Gi")))

	container := r.config.Image.Container(&pod, "proxy", "store-proxy", "--files="+filesDir, backend)
	container.Ports = []corev1.ContainerPort{{ContainerPort: storekey.ClientPort}}
	container.Env = []corev1.EnvVar{{Name: "GOMEMLIMIT", Value: fmt.Sprint(limit.Value() / 4 * 3)}}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "files", MountPath: filesDir, ReadOnly: true}, {Name: "lists", MountPath: "/tmp"}}
	container.Resources = corev1.ResourceRequirements{Requests: podspec.Requests("25m", "64Mi"), Limits: corev1.ResourceList{corev1.ResourceMemory: limit}}
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, healthPort, "/readyz", 1, 3)
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTP, healthPort, "/healthz", 20, 6)
	container.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: stopDelay}}}

	pod.Containers = []corev1.Container{container}
	pod.Volumes = []corev1.Volume{
		podspec.SecretVolume("files", storekey.Proxy(store)), {Name: "lists", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
	}
	// The requests in flight get a minute.
	pod.PriorityClassName, pod.TerminationGracePeriodSeconds = podspec.StorePriorityClass, new(int64(stopDelay+65))
	podspec.Spread(&pod, selector)
	podspec.LeaveLostNode(&pod)
	if r.config.AssignedUserIDs {
		podspec.LeaveUserOpen(&pod)
	}
	return podspec.Surging(r.named(store), selector, replicas(cc.Object), corev1.PodTemplateSpec{Spec: pod, ObjectMeta: metav1.ObjectMeta{
		Labels: storekey.Owner(store).Labels(selector), Annotations: map[string]string{"berth.dev/files": naming.Digest(26, files)},
	}})
}

// networkPolicy admits control planes, the operator, and proxies that pass on the requests of a tenant that has moved here.
// It limits where the pods connect only for a managed store, since a policy cannot name a host.
func (r *Resource) networkPolicy(cc *controllercontext.Context) *networkingv1.NetworkPolicy {
	store, port, proxies := cc.Object.Name, podspec.Ports(corev1.ProtocolTCP, storekey.ClientPort), podspec.StoreProxies(r.config.Namespace)
	policy := &networkingv1.NetworkPolicy{ObjectMeta: r.named(store), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: storekey.ProxySelector(store)},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			{From: []networkingv1.NetworkPolicyPeer{podspec.ControlPlanes(), podspec.Operator(), proxies}, Ports: port},
		},
	}}
	if cc.Managed() != nil {
		members := networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{MatchLabels: storekey.Selector(store)}}
		policy.Spec.PolicyTypes = append(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		policy.Spec.Egress = append(podspec.DNS(), networkingv1.NetworkPolicyEgressRule{To: []networkingv1.NetworkPolicyPeer{members, proxies}, Ports: port})
	}
	return policy
}
