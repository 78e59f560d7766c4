package addons

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/grant"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podspec"
)

// kubeProxy runs the oldest version that an API server does, since it may not be newer than any.
func kubeProxy(cc *controllercontext.Context) []runtime.Object {
	settings, status := cc.Spec.Addons.KubeProxy, cc.Object.Status
	if !settings.On() {
		return nil
	}
	const (
		name    = "kube-proxy"
		dir     = "/var/lib/kube-proxy"
		account = "/var/run/secrets/kubernetes.io/serviceaccount"
		lock    = "/run/xtables.lock"
		modules = "/lib/modules"
	)
	defaults := document.Document{
		"apiVersion":       "kubeproxy.config.k8s.io/v1alpha1",
		"kind":             "KubeProxyConfiguration",
		"clientConnection": document.Document{"kubeconfig": dir + "/kubeconfig.conf"},
		"clusterCIDR":      strings.Join(cc.Spec.Network.PodCIDRs, ","),
	}
	if cc.RunsNodes() {
		// The size of the table and the order in which processes are killed are the management node's to choose.
		defaults["conntrack"], defaults["oomScoreAdj"] = document.Document{"maxPerCore": 0}, 0
	}
	files := map[string]string{
		"config.conf": document.YAML(document.Merge(defaults, settings.Config)),
		// It cannot use default/kubernetes, which works only once it runs.
		"kubeconfig.conf": document.YAML(document.Kubeconfig(
			document.Document{"server": key.NodeURL(cc.Object), "certificate-authority": account + "/ca.crt"},
			document.Document{"tokenFile": account + "/token"},
		)),
	}

	container := podspec.Explained(name, status.Components.ImageRegistry+"/kube-proxy:"+status.Version,
		"/usr/local/bin/kube-proxy", "--config="+dir+"/config.conf", "--hostname-override=$(NODE_NAME)")
	container.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	container.Env = []corev1.EnvVar{podspec.FieldEnv("NODE_NAME", "spec.nodeName")}
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: "config", MountPath: dir}, {Name: "lock", MountPath: lock}, {Name: "modules", MountPath: modules, ReadOnly: true},
	}
	pod := corev1.PodSpec{ServiceAccountName: name, Containers: []corev1.Container{container}, Volumes: []corev1.Volume{
		podspec.ConfigMapVolume("config", name),
		{Name: "lock", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: lock, Type: new(corev1.HostPathFileOrCreate)}}},
		{Name: "modules", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: modules}}},
	}}

	return []runtime.Object{
		&corev1.ServiceAccount{ObjectMeta: system(name)},
		grant.Bind("berth:kube-proxy", "system:node-proxier", grant.Account(name)),
		&corev1.ConfigMap{ObjectMeta: system(name), Data: files},
		onEveryNode(name, pod, files),
	}
}
