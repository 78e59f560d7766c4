package tenanttest

import (
	_ "embed" // For the stored keyring.
	"encoding/json"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/tenantapi"
)

// Steps are the conditions that a first start counts. A new step of the chain adds its own here.
var Steps = []string{
	v1alpha1.ConditionDataStoreReady,
	v1alpha1.ConditionCertificatesReady,
	v1alpha1.ConditionControlPlaneAvailable,
	v1alpha1.ConditionEndpointAvailable,
	v1alpha1.ConditionKubeconfigReady,
	v1alpha1.ConditionControllersActive,
	v1alpha1.ConditionAddonsReady,
}

var (
	//go:embed testdata/keyring.yaml
	storedKeyring []byte
	//go:embed testdata/keyring-0.2.0.yaml
	releasedKeyring []byte
)

// Placed gives the tenant what its first pass stores: accepted spec, ID, store, components and step.
func (w *World) Placed() {
	accepted, err := json.Marshal(w.Tenant.Spec)
	w.Must(err)
	status := &w.Tenant.Status
	status.ID = key.NewID(w.Tenant)
	status.DataStore = v1alpha1.Placement{Name: StoreName, Prefix: key.FirstPrefix(status.ID)}
	status.Components = Components()
	status.StepVersion, status.DNSServiceIP = w.Tenant.Spec.Version, key.DNSServiceIP(w.Tenant.Spec.Network)
	status.AcceptedSpec = &runtime.RawExtension{Raw: accepted}
	status.Phase = v1alpha1.TenantProvisioning
	w.Record(v1alpha1.HistoryCreating, Version, 0)
}

// Addressed is [World.Placed] with a store user, keys, and a NodePort Service that is advertised at [Host].
func (w *World) Addressed() {
	w.Placed()
	w.Store.Tenants = map[string]etcdtest.Tenant{"team/demo": {ID: ID, User: true}}
	w.Tenant.Status.Endpoint = Address()
	w.Put(w.Keyring(), w.Service(corev1.ServiceTypeNodePort))
	w.Hold(v1alpha1.ConditionDataStoreReady, v1alpha1.ConditionCertificatesReady, v1alpha1.ConditionEndpointAvailable)
}

// Running is [World.Addressed] with data, a session and one ready pod in Workload, for a tenant that is Ready.
func (w *World) Running() {
	w.Addressed()
	w.Store.Tenants["team/demo"] = etcdtest.Tenant{ID: ID, User: true, Data: true}
	w.Workload = controllercontext.Workload{Exists: true, Pods: []controllercontext.Pod{ReadyPod()}}
	w.Connected()
	w.Hold(Steps...)
	w.Hold(v1alpha1.ConditionEndpointReachable, v1alpha1.ConditionReady)
	w.Record(v1alpha1.HistoryCreated, Version, 0)
	status := &w.Tenant.Status
	status.Phase, status.Version = v1alpha1.TenantReady, Version
	status.Replicas, status.ReadyReplicas, status.ReachedReplicas = 1, 1, 1
	status.VersionHistory = []v1alpha1.VersionEntry{{Version: Version, Time: metav1.NewTime(w.Now)}}
}

// Connected opens the tenant's session.
func (w *World) Connected() {
	w.Tenants.Connect(client.ObjectKeyFromObject(w.Tenant), tenantapi.Access{})
}

// Joined is [World.Running] with one Node, and an address for the tunnel.
func (w *World) Joined() {
	w.Running()
	w.Tenants.Run(Version)
	w.Tenant.Status.Tunnel = v1alpha1.TunnelStatus{Needed: true, Host: Host, Port: TunnelNodePort, Type: v1alpha1.EndpointNodePort}
}

// JoinedOverIPv6 is [World.Joined] with IPv6 ranges, and an IPv6 address for a host.
func (w *World) JoinedOverIPv6() {
	const host = "2001:db8::1"
	w.Tenant.Spec.Network.PodCIDRs, w.Tenant.Spec.Network.ServiceCIDRs = []string{"fd00:10::/56"}, []string{"fd00:20::/108"}
	w.Joined()
	w.Tenant.Status.Endpoint.Host, w.Tenant.Status.Tunnel.Host, w.Probes.Result.Addresses = host, host, host
}

// Terminating deletes the tenant, and records that as the first deletion pass does.
func (w *World) Terminating() {
	w.Deleted()
	w.Tenant.Status.Phase = v1alpha1.TenantTerminating
	w.Record(v1alpha1.HistoryDeleting, w.Tenant.Status.Version, 0)
}

// Deleted deletes the tenant, which its finalizer holds.
func (w *World) Deleted() {
	w.Tenant.DeletionTimestamp, w.Tenant.Finalizers = new(metav1.NewTime(w.Now)), []string{key.Finalizer}
}

// Record adds a step, of some time ago, to the tenant's history.
func (w *World) Record(step v1alpha1.HistoryType, version string, ago time.Duration) {
	entry := v1alpha1.HistoryEntry{Type: step, Version: version, Time: metav1.NewTime(w.Now.Add(-ago))}
	w.Tenant.Status.History = append([]v1alpha1.HistoryEntry{entry}, w.Tenant.Status.History...)
}

// Hold sets conditions True.
func (w *World) Hold(conditionTypes ...string) {
	for _, conditionType := range conditionTypes {
		w.Set(conditionType, metav1.ConditionTrue, v1alpha1.ReasonAvailable)
	}
}

// Set sets a condition, with the message "TYPE was set by the test."
func (w *World) Set(conditionType string, status metav1.ConditionStatus, reason string) {
	meta.SetStatusCondition(&w.Tenant.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: conditionType + " was set by the test.",
		ObservedGeneration: w.Tenant.Generation, LastTransitionTime: metav1.NewTime(w.Now),
	})
}

// Address is the address of [World.Addressed].
func Address() v1alpha1.EndpointStatus {
	return v1alpha1.EndpointStatus{Host: Host, Port: NodePort, Type: v1alpha1.EndpointNodePort, Source: v1alpha1.HostFromChart, ClusterIP: ClusterIP}
}

// ReadyPod is the pod of [World.Running].
func ReadyPod() controllercontext.Pod {
	return controllercontext.Pod{Health: podhealth.Health{Ready: true}, Version: Version, Hosts: []string{Host}}
}

// Keyring returns the stored keyring of team/demo. Reading it spares a test the making of an RSA key.
func (w *World) Keyring() *corev1.Secret { return w.secret(storedKeyring) }

// KeyringOf020 returns that keyring as Berth 0.2.0 stored it.
func (w *World) KeyringOf020() *corev1.Secret { return w.secret(releasedKeyring) }

func (w *World) secret(text []byte) *corev1.Secret {
	secret := &corev1.Secret{}
	w.Must(yaml.UnmarshalStrict(text, secret))
	return secret
}

// Service returns the tenant's Service, with what an API server would have assigned.
func (w *World) Service(serviceType corev1.ServiceType) *corev1.Service {
	service := &corev1.Service{ObjectMeta: key.Object(w.Tenant), Spec: corev1.ServiceSpec{
		Type: serviceType, ClusterIP: ClusterIP, Ports: []corev1.ServicePort{{Port: key.APIPort}},
	}}
	if serviceType != corev1.ServiceTypeClusterIP {
		service.Spec.Ports[0].NodePort = NodePort
	}
	w.Owned(service)
	return service
}

// Deployment returns the tenant's Deployment, with nothing but its name and labels.
func (w *World) Deployment() *appsv1.Deployment {
	deployment := &appsv1.Deployment{ObjectMeta: key.Object(w.Tenant)}
	w.Owned(deployment)
	return deployment
}

// Pod returns a ready control plane pod with the given annotations.
func (w *World) Pod(name string, annotations map[string]string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Tenant.Namespace, Name: name, Labels: key.Selector(w.Tenant), Annotations: annotations},
		Status:     corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}
