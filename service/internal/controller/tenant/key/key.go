// Package key holds the pure names, labels and addresses of a tenant.
package key

import (
	"math/bits"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	// Finalizer holds a tenant until it has been cleaned up.
	Finalizer = "berth.dev/tenant"
	// APIPort is the API server's port in its pod, and the default of its Service.
	APIPort = podspec.APIPort
)

// Annotations on control plane pods.
const (
	VersionAnnotation  = podspec.VersionAnnotation
	TemplateAnnotation = podspec.TemplateAnnotation
	// HostsAnnotation lists the advertised hosts in the certificate that the pod started with.
	HostsAnnotation = "berth.dev/hosts"
	// StoreAnnotation is the URL at which the pod finds its store's proxy.
	StoreAnnotation = "berth.dev/store"
	// ConfigAnnotationPrefix is followed by a flag of the API server's. The annotation holds the file that the flag names.
	ConfigAnnotationPrefix = "config.berth.dev/"
)

// NewID is the ID of a tenant that takes up no earlier data. The API server
// chooses the UID, so no user can influence it, and a second try gives the same.
func NewID(t *v1alpha1.TenantCluster) string { return naming.Digest(12, t.UID) }

// FirstPrefix is where a new tenant's data lies in its store.
func FirstPrefix(id string) string { return etcd.Root(id) + "1" }

// Owner marks the objects made for a tenant in its namespace.
func Owner(t *v1alpha1.TenantCluster) owned.Owner {
	return owned.Owner{
		Label:     v1alpha1.TenantIDLabel,
		ID:        t.Status.ID,
		Reference: metav1.NewControllerRef(t, v1alpha1.GroupVersion.WithKind("TenantCluster")),
	}
}

// Object names the tenant's Deployment, Service, PodDisruptionBudget and NetworkPolicy.
func Object(t *v1alpha1.TenantCluster) metav1.ObjectMeta { return named(t, "") }

// PodSecret names the Secret that the control plane pods mount.
func PodSecret(t *v1alpha1.TenantCluster) metav1.ObjectMeta { return named(t, "-pki") }

// StoreService names the Service, in Berth's namespace, that leads the pods to their store.
func StoreService(t *v1alpha1.TenantCluster, namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: storekey.TenantService(t.Status.ID)}
}

// StoreServiceOwner marks that Service. An owner reference cannot lead to another namespace.
func StoreServiceOwner(t *v1alpha1.TenantCluster) owned.Owner {
	return owned.Owner{Label: v1alpha1.TenantIDLabel, ID: t.Status.ID}
}

// KubeconfigSecret names the Secret with the admin kubeconfig.
func KubeconfigSecret(t *v1alpha1.TenantCluster) metav1.ObjectMeta { return named(t, "-kubeconfig") }

// OnlyCompared reports whether a Secret is a tenant's [PodSecret] or [KubeconfigSecret]. Berth takes nothing from either.
func OnlyCompared(secret metav1.Object) bool {
	id := secret.GetLabels()[v1alpha1.TenantIDLabel]
	return id != "" && (strings.HasSuffix(secret.GetName(), "-"+id+"-pki") || strings.HasSuffix(secret.GetName(), "-"+id+"-kubeconfig"))
}

func named(t *v1alpha1.TenantCluster, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: t.Namespace, Name: naming.OfTenant(t.Name, t.Status.ID, suffix)}
}

// Selector selects the control plane pods.
func Selector(t *v1alpha1.TenantCluster) map[string]string {
	return podspec.ControlPlaneOf(t.Status.ID)
}

// Replicas is the number of control plane pods asked for.
func Replicas(spec *v1alpha1.TenantClusterSpec) int32 {
	if spec.ControlPlane.Replicas == nil {
		return 1
	}
	return *spec.ControlPlane.Replicas
}

// ShutdownDelay is how long an API server serves on when it is told to stop. A load balancer that targets pods is slower to drop one than kube-proxy.
func ShutdownDelay(spec *v1alpha1.TenantClusterSpec) time.Duration {
	switch {
	case spec.ControlPlane.ShutdownDelay != nil:
		return spec.ControlPlane.ShutdownDelay.Duration
	case spec.Endpoint.Type == v1alpha1.EndpointLoadBalancer:
		return 30 * time.Second
	default:
		return 4 * time.Second
	}
}

// NeedsDisruptionBudget is false for one replica, which must never block a drain.
func NeedsDisruptionBudget(spec *v1alpha1.TenantClusterSpec) bool { return Replicas(spec) > 1 }

// Address joins a host and port, with brackets around an IPv6 address.
func Address(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }

// URL is the advertised URL of the API server.
func URL(t *v1alpha1.TenantCluster) string {
	return "https://" + Address(t.Status.Endpoint.Host, t.Status.Endpoint.Port)
}

// Hosts are those that are, were, or are about to be advertised. A move to
// wantedHost does not change the set a second time when it completes.
func Hosts(t *v1alpha1.TenantCluster, wantedHost string) []string {
	hosts := append([]string{wantedHost, t.Status.Endpoint.Host}, t.Status.Endpoint.PreviousHosts...)
	slices.Sort(hosts)
	return slices.DeleteFunc(slices.Compact(hosts), func(host string) bool { return host == "" })
}

// APIServiceIP is the address of default/kubernetes in a valid service range.
func APIServiceIP(cidr string) string { return nth(cidr, 1) }

// DNSServiceIP is the address of the cluster DNS, as kubeadm and kubelets expect it.
func DNSServiceIP(network v1alpha1.Network) string { return nth(network.ServiceCIDRs[0], 10) }

func nth(cidr string, n int) string {
	address := netip.MustParsePrefix(cidr).Addr()
	for range n {
		address = address.Next()
	}
	return address.String()
}

// Port is the port to advertise, or 0 for a node port that has yet to be assigned.
func Port(spec v1alpha1.Endpoint, current v1alpha1.EndpointStatus) int32 {
	return port(spec.Type, spec.Port, APIPort, current.Type, current.Port)
}

func port(wanted v1alpha1.EndpointType, chosen, standard int32, current v1alpha1.EndpointType, assigned int32) int32 {
	switch {
	case chosen != 0:
		return chosen
	case wanted != v1alpha1.EndpointNodePort:
		return standard
	case current == v1alpha1.EndpointNodePort:
		return assigned
	default:
		return 0
	}
}

// ServicePort is the API's port at the Service's cluster IP.
func ServicePort(service *corev1.Service) int32 {
	if len(service.Spec.Ports) == 0 {
		return APIPort
	}
	return service.Spec.Ports[0].Port
}

// smallestSizedQuota is the least that limits are sized for: requests in flight and recent changes take memory whatever is stored.
const smallestSizedQuota = 512 << 20

// SizedQuota is the quota that memory limits are sized for. It is rounded up to a power of two, so that most changes of it replace no pod.
func SizedQuota(store v1alpha1.DataStoreChoice) int64 {
	return 1 << bits.Len64(uint64(max(store.QuotaBytes(), smallestSizedQuota)-1))
}

// WasStopped reports whether the control plane has been stopped on purpose, and has yet to serve again.
func WasStopped(t *v1alpha1.TenantCluster) bool {
	return slices.Contains([]v1alpha1.TenantPhase{v1alpha1.TenantHibernated, v1alpha1.TenantSleeping, v1alpha1.TenantRestoring}, t.Status.Phase)
}

// Names reports whether another object's reference, as a user has written it, is to the tenant of a name.
func Names(reference, name string) bool { return strings.EqualFold(strings.TrimSpace(reference), name) }
