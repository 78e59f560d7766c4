package nodespec

import (
	"fmt"
	"net/netip"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// Settings are the chart's. The operator's flags explain them.
type Settings struct {
	PodImage, MicroVMImage, PullPolicy string
	RuntimeClass                       string
	UserNamespaces                     bool
	KVMResource                        string
	KVMGroup                           int64
	NodeSelector                       map[string]string
	Tolerations                        []corev1.Toleration
	Mirrors                            map[string]string
	AllowedRanges                      []netip.Prefix
}

// Renderer renders the pods of one pool.
type Renderer struct {
	Settings
	Pool   *v1alpha1.NodePool
	Tenant *v1alpha1.TenantCluster
}

// gracePeriod lets the node's containers stop.
const gracePeriod = 30

// Deployment runs one node. Its pod comes back without the operator, and an update stops the old pod first.
func (r Renderer) Deployment(node v1alpha1.PoolNode) *appsv1.Deployment {
	pod := r.pod(node.Claim.Version, Resources(r.Pool.Spec))
	pod.TerminationGracePeriodSeconds = new(int64(gracePeriod))
	podspec.Spread(&pod, podspec.NodesOf(r.Tenant.Status.ID))
	podspec.LeaveLostNode(&pod)
	pod.Volumes = []corev1.Volume{podspec.SecretVolume("settings", node.ObjectName), {Name: "disk", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: node.ObjectName},
	}}}

	container := &pod.Containers[0]
	container.Env = []corev1.EnvVar{podspec.FieldEnv("POD_IP", "status.podIP")}
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: "settings", MountPath: nodeprotocol.SecretDir, ReadOnly: true}, {Name: "disk", MountPath: nodeprotocol.DiskDir},
	}
	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTP, nodeprotocol.HealthPort, "/readyz", 1, 30)
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTP, nodeprotocol.HealthPort, "/healthz", 30, 6)
	container.LivenessProbe.InitialDelaySeconds = 300
	if r.Pool.Spec.MicroVMs != nil {
		r.asMicroVM(&pod)
	} else {
		r.asPrivileged(&pod)
	}
	return r.deployment(node.ObjectName, pod, podspec.NodesOf(r.Tenant.Status.ID), node.Claim)
}

// ImageCheckName is the name of a pool's [Renderer.ImageCheck].
func ImageCheckName(pool *v1alpha1.NodePool) string { return poolkey.Named(pool, "-image").Name }

// ImageCheck runs a pod that only shows that a version's image can be pulled.
func (r Renderer) ImageCheck(version string) *appsv1.Deployment {
	small := podspec.Requests("10m", "64Mi")
	pod := r.pod(version, corev1.ResourceRequirements{Requests: small, Limits: small})
	pod.TerminationGracePeriodSeconds, pod.Containers[0].Command = new(int64(1)), []string{"catatonit", "-P"}
	return r.deployment(ImageCheckName(r.Pool), pod, map[string]string{owned.ComponentLabel: "node-image"}, v1alpha1.HostClaim{Version: version})
}

// Selector selects the pods of a pool's Deployment.
func Selector(pool *v1alpha1.NodePool, name string) map[string]string {
	return map[string]string{v1alpha1.PoolIDLabel: poolkey.ID(pool), v1alpha1.NodeObjectLabel: name}
}

func (r Renderer) deployment(name string, pod corev1.PodSpec, more map[string]string, claim v1alpha1.HostClaim) *appsv1.Deployment {
	selector := Selector(r.Pool, name)
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: r.Pool.Namespace, Name: name}, Spec: appsv1.DeploymentSpec{
		Replicas:             new(int32(1)),
		RevisionHistoryLimit: new(int32(0)),
		Selector:             &metav1.LabelSelector{MatchLabels: selector},
		Strategy:             appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Template: corev1.PodTemplateSpec{Spec: pod, ObjectMeta: metav1.ObjectMeta{
			Labels:      poolkey.Objects(r.Pool).Labels(labels.Merge(more, selector)),
			Annotations: map[string]string{podspec.VersionAnnotation: claim.Version, podspec.TemplateAnnotation: claim.Template},
		}},
	}}
}

// pod meets the "restricted" Pod Security level, and has no credential of the management cluster.
func (r Renderer) pod(version string, resources corev1.ResourceRequirements) corev1.PodSpec {
	image := r.PodImage
	if r.Pool.Spec.MicroVMs != nil {
		image = r.MicroVMImage
	}
	container := podspec.Explained("node", image+"-"+version)
	container.ImagePullPolicy, container.Resources = corev1.PullPolicy(r.PullPolicy), resources

	pod := podspec.Restricted()
	pod.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	if r.Tenant.Status.Components.AssignedUserIDs {
		podspec.LeaveUserOpen(&pod)
	}
	pod.Containers, pod.NodeSelector, pod.Tolerations = []corev1.Container{container}, r.NodeSelector, r.Tolerations
	pod.ImagePullSecrets = tenantstate.InForce(r.Tenant).ControlPlane.ImagePullSecrets
	return pod
}

// asPrivileged sets no group for the volumes, which would change the owners of all files on the disk.
func (r Renderer) asPrivileged(pod *corev1.PodSpec) {
	container := &pod.Containers[0]
	limits := container.Resources.Limits
	container.Args = []string{fmt.Sprint("--milli-cpus=", limits.Cpu().MilliValue()), fmt.Sprint("--memory=", limits.Memory().Value())}
	pod.SecurityContext, container.SecurityContext = nil, &corev1.SecurityContext{Privileged: new(true), RunAsUser: new(int64(0))}
	if r.RuntimeClass != "" {
		pod.RuntimeClassName = &r.RuntimeClass
	}
	if r.UserNamespaces {
		pod.HostUsers = new(false)
	}
}

// asMicroVM gets /dev/kvm from a device plugin, which takes no privilege.
func (r Renderer) asMicroVM(pod *corev1.PodSpec) {
	machines, container := r.Pool.Spec.MicroVMs, &pod.Containers[0]
	memory := or(machines.Memory, defaultMemory)
	container.Args = []string{
		fmt.Sprint("--cpus=", cpus(machines)), fmt.Sprint("--memory=", memory.Value()),
		fmt.Sprint("--disk=", Disk(r.Pool.Spec).Disk.Value()), fmt.Sprint("--emulation=", machines.Emulation),
	}
	pod.NodeSelector = labels.Merge(pod.NodeSelector, labels.Set{corev1.LabelArchStable: "amd64"})
	if machines.Emulation {
		return
	}
	device := corev1.ResourceName(r.KVMResource)
	container.Resources.Limits[device], container.Resources.Requests[device] = resource.MustParse("1"), resource.MustParse("1")
	if r.KVMGroup > 0 {
		pod.SecurityContext.SupplementalGroups = []int64{r.KVMGroup}
	}
}
