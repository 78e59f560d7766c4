package members

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	dataDir  = "/var/lib/etcd"
	tlsDir   = "/etc/etcd"
	joinOnly = "--initial-cluster-state=existing"
	// maxQuota is the largest database that etcd recommends.
	maxQuota = 8 << 30
)

func (r *Resource) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.config.Namespace, Name: name}
}

// services returns the one for clients, and the one for peers. Members must find each other before any is ready.
func (r *Resource) services(store string) []*corev1.Service {
	port := func(name string, number int32) []corev1.ServicePort {
		return []corev1.ServicePort{{Name: name, Port: number, TargetPort: intstr.FromInt32(number)}}
	}
	return []*corev1.Service{
		{ObjectMeta: r.named(storekey.Name(store)), Spec: corev1.ServiceSpec{
			Selector: storekey.Selector(store), Ports: port("client", storekey.ClientPort),
		}},
		{ObjectMeta: r.named(storekey.PeerService(store)), Spec: corev1.ServiceSpec{
			Selector: storekey.Selector(store), Ports: port("peer", storekey.PeerPort),
			ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true,
		}},
	}
}

// statefulSet runs the members that the status lists. Once the store is founded, a
// member without data can only join the others, and never starts an empty store.
func (r *Resource) statefulSet(cc *controllercontext.Context, founded, strictSpread bool) *appsv1.StatefulSet {
	store, managed := cc.Object.Name, cc.Managed()
	labels := storekey.Owner(store).Labels(storekey.Selector(store))

	container := podspec.Container("etcd", r.config.Image, r.command(cc)...)
	container.Env = []corev1.EnvVar{podspec.FieldEnv("POD_NAME", "metadata.name")}
	container.VolumeMounts = []corev1.VolumeMount{{Name: storekey.DataVolume, MountPath: dataDir}, {Name: "tls", MountPath: tlsDir, ReadOnly: true}}
	container.Resources.Requests = podspec.Requests("100m", "256Mi")
	container.StartupProbe = podspec.Probe(corev1.URISchemeHTTP, storekey.HealthPort, "/readyz", 1, 1800)
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, storekey.HealthPort, "/readyz", 5, 3)
	// A member does not answer while it is defragmented.
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTP, storekey.HealthPort, "/livez", 20, 15)

	pod := podspec.Restricted()
	pod.TopologySpreadConstraints = evenSpread(storekey.Selector(store))
	if r.config.AssignedUserIDs {
		podspec.LeaveUserOpen(&pod)
	}
	pod.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	pod.Containers = []corev1.Container{container}
	pod.Volumes = []corev1.Volume{podspec.SecretVolume("tls", storekey.MemberSecret(store))}

	// A change above this line restarts every store's leader on an upgrade. Berth's own choices belong in tune.
	run := []any{pod, cc.TrustDigest}
	if managed.MemoryLimit != nil {
		run = append(run, managed.MemoryLimit.Value())
	}
	stamp := storekey.Stamp{Run: naming.Digest(26, run...), Keys: cc.KeysDigest}
	tune(&pod, managed)
	stamp.Tuning = naming.Digest(26, pod)
	spread(&pod, storekey.Selector(store), strictSpread)
	pod.Containers[0].Command = append(pod.Containers[0].Command, r.joinFlags(cc, founded)...)
	r.addSeeder(&pod, cc)
	stamp.Start = naming.Digest(26, pod)

	claim := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: storekey.DataVolume, Labels: labels},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *managed.Size}},
		},
	}
	if managed.StorageClassName != "" {
		claim.Spec.StorageClassName = &managed.StorageClassName
	}

	return &appsv1.StatefulSet{ObjectMeta: r.named(storekey.Name(store)), Spec: appsv1.StatefulSetSpec{
		Replicas:    new(int32(len(cc.Object.Status.Members))),
		ServiceName: storekey.PeerService(store),
		Selector:    &metav1.LabelSelector{MatchLabels: storekey.Selector(store)},
		// No member is ready before a quorum of them runs.
		PodManagementPolicy: appsv1.ParallelPodManagement,
		// The membership step restarts pods, since only it knows when the store can spare one.
		UpdateStrategy: appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: stamp.Annotations()},
			Spec:       pod,
		},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
	}}
}

// joinFlags are read only by a member that has no data.
func (r *Resource) joinFlags(cc *controllercontext.Context, founded bool) []string {
	var cluster []string
	for _, member := range cc.Object.Status.Members {
		cluster = append(cluster, member.Name+"="+storekey.MemberURL(cc.Object.Name, r.config.Namespace, member.Name, storekey.PeerPort))
	}
	flags := []string{"--initial-cluster=" + strings.Join(cluster, ",")}
	if founded {
		flags = append(flags, joinOnly)
	}
	return flags
}

func (r *Resource) command(cc *controllercontext.Context) []string {
	store := cc.Object.Name
	url := func(port int) string { return storekey.MemberURL(store, r.config.Namespace, "$(POD_NAME)", port) }
	return []string{
		"etcd",
		"--name=$(POD_NAME)",
		"--data-dir=" + dataDir + "/data",
		"--initial-cluster-token=" + storekey.ID(store),
		"--initial-advertise-peer-urls=" + url(storekey.PeerPort),
		"--advertise-client-urls=" + url(storekey.ClientPort),
		fmt.Sprintf("--listen-peer-urls=https://0.0.0.0:%d", storekey.PeerPort),
		fmt.Sprintf("--listen-client-urls=https://0.0.0.0:%d", storekey.ClientPort),
		fmt.Sprintf("--listen-metrics-urls=http://0.0.0.0:%d", storekey.HealthPort),

		"--client-cert-auth=true",
		"--trusted-ca-file=" + tlsDir + "/" + storekey.ClientCA + ".crt",
		"--cert-file=" + tlsDir + "/" + storekey.Server + ".crt",
		"--key-file=" + tlsDir + "/" + storekey.Server + ".key",
		// The gateway would act with the member's certificate in place of the caller's.
		"--enable-grpc-gateway=false",
		"--peer-client-cert-auth=true",
		"--peer-trusted-ca-file=" + tlsDir + "/" + storekey.PeerCA + ".crt",
		"--peer-cert-file=" + tlsDir + "/" + storekey.Peer + ".crt",
		"--peer-key-file=" + tlsDir + "/" + storekey.Peer + ".key",
		// Only members hold a certificate of the peer CA, and reverse DNS lags behind a pod's new address.
		"--peer-skip-client-san-verification=true",

		// Tenants may not compact, and their quiet watches must keep up with the shared revision.
		"--auto-compaction-mode=periodic",
		"--auto-compaction-retention=5m",
		"--watch-progress-notify-interval=5s",
		// The other half of the volume is for the log and for defragmentation.
		fmt.Sprintf("--quota-backend-bytes=%d", min(cc.Managed().Size.Value()/2, maxQuota)),
	}
}
