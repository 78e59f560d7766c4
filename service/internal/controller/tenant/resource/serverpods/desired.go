package serverpods

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
)

// program is one container of the control plane.
type program struct {
	name        string
	settings    v1alpha1.Component
	flags       []string
	files       []string
	port        int32
	ready, live string
	// readyPeriod is the seconds between its readiness probes.
	readyPeriod int32
	size        size
}

func (r *Resource) deployment(cc *controllercontext.Context) *appsv1.Deployment {
	files, store := apiServerConfig(cc), storekey.TenantURL(cc.Object.Status.ID, r.config.Namespace)
	template := cc.PodTemplate(key.Selector(cc.Object))
	template.Annotations[key.VersionAnnotation] = cc.Object.Status.StepVersion
	template.Annotations[key.HostsAnnotation] = strings.Join(key.Hosts(cc.Object, cc.WantedHost), " ")
	template.Annotations[key.StoreAnnotation] = store
	template.Annotations["kubectl.kubernetes.io/default-container"] = "kube-apiserver"
	addPrograms(&template.Spec, cc, append(apiServerFlags(cc, store), accessFlags(cc, files)...))
	addSidecars(&template.Spec, cc.Spec.ControlPlane.Sidecars)
	mountConfig(&template, files)
	template.Annotations[key.TemplateAnnotation] = naming.Digest(26, template, cc.FilesDigest)
	return podspec.Surging(key.Object(cc.Object), key.Selector(cc.Object), key.Replicas(cc.Spec), template)
}

func addPrograms(spec *corev1.PodSpec, cc *controllercontext.Context, serverFlags []string) {
	plane := cc.Spec.ControlPlane
	// The API server's delay, the minute that it gives a request in flight, and a margin.
	spec.TerminationGracePeriodSeconds = new(int64(key.ShutdownDelay(cc.Spec).Seconds()) + 66)

	for _, p := range []program{
		{
			name: "kube-apiserver", settings: plane.APIServer, flags: serverFlags, files: key.APIServerFiles(),
			port: key.APIPort, ready: "/readyz", live: "/livez?exclude=etcd", readyPeriod: 1, size: size{"50m", "256Mi", 32},
		},
		{
			name: "kube-controller-manager", settings: plane.ControllerManager, flags: controllerManagerFlags(cc), files: key.ControllerManagerFiles(),
			port: 10257, ready: "/healthz", live: "/healthz", readyPeriod: 2, size: size{"20m", "64Mi", 16},
		},
		{
			name: "kube-scheduler", settings: plane.Scheduler, flags: schedulerFlags(), files: key.SchedulerFiles(),
			port: 10259, ready: "/healthz", live: "/healthz", readyPeriod: 2, size: size{"10m", "32Mi", 16},
		},
	} {
		container, volumes := p.render(cc)
		spec.Containers, spec.Volumes = append(spec.Containers, container), append(spec.Volumes, volumes...)
	}

	apiServer := &spec.Containers[0]
	apiServer.Env = append(apiServer.Env, podspec.FieldEnv("POD_IP", "status.podIP"))
	// Upstream's binary carries this file capability, and cannot be executed without it.
	apiServer.SecurityContext.Capabilities.Add = []corev1.Capability{"NET_BIND_SERVICE"}
}

func (p program) render(cc *controllercontext.Context) (corev1.Container, []corev1.Volume) {
	image := cc.Object.Status.Components.ImageRegistry + "/" + p.name + ":" + cc.Object.Status.StepVersion
	container := podspec.Explained(p.name, image, append([]string{p.name}, p.flags...)...)
	for _, arg := range p.settings.ExtraArgs {
		container.Command = append(container.Command, "--"+arg.Name+"="+podspec.Literal(arg.Value))
	}
	container.Ports = []corev1.ContainerPort{{ContainerPort: p.port}}

	container.ReadinessProbe = podspec.Probe(corev1.URISchemeHTTPS, p.port, p.ready, p.readyPeriod, 5)
	container.LivenessProbe = podspec.Probe(corev1.URISchemeHTTPS, p.port, p.live, 20, 6)
	// A start may take six minutes on a starved node. A startup probe would allow that too, and would hold back readiness for a second.
	container.LivenessProbe.InitialDelaySeconds = 240

	container.Resources = p.size.resources(p.settings.Resources, cc.Spec.DataStore)
	container.Env = collectorEnv(p.settings.GCPercent, container.Resources)

	volumes := []corev1.Volume{podspec.SecretVolume(p.name, key.PodSecret(cc.Object).Name, p.files...)}
	container.VolumeMounts = []corev1.VolumeMount{{Name: p.name, MountPath: key.FilesDir, ReadOnly: true}}
	volumes = append(volumes, mountExtra(&container, p.name, p.settings.ExtraVolumes)...)
	return container, volumes
}

// mountExtra gives a container the user's Secrets and ConfigMaps, and returns their volumes, whose names begin with prefix.
func mountExtra(container *corev1.Container, prefix string, extras []v1alpha1.Volume) (volumes []corev1.Volume) {
	for i, extra := range extras {
		volume := podspec.SecretVolume(fmt.Sprintf("%s-%d", prefix, i), extra.SecretName)
		if extra.ConfigMapName != "" {
			volume = podspec.ConfigMapVolume(volume.Name, extra.ConfigMapName)
		}
		volumes = append(volumes, volume)
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: extra.MountPath, ReadOnly: true})
	}
	return volumes
}
