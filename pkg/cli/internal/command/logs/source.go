package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

const (
	apiServer      = "api-server"
	tunnel         = "tunnel"
	componentLabel = "app.kubernetes.io/component"
)

var components = []string{apiServer, "controller-manager", "scheduler", tunnel}

// source says where a component logs.
type source struct {
	name string
	pods labels.Set
	// container is empty for pods that have only one.
	container string
	// audited says that audit events are mixed into the log.
	audited bool
}

// choose lets a sidecar's name win, since the programs also go by their kube- names.
func choose(t *v1alpha1.TenantCluster, given string) (source, error) {
	spec, name := tenantstate.InForce(t), cmp.Or(strings.ToLower(strings.TrimSpace(given)), apiServer)
	pods := labels.Set{v1alpha1.TenantIDLabel: t.Status.ID, componentLabel: "control-plane"}
	choices := slices.Clone(components)
	for _, sidecar := range spec.ControlPlane.Sidecars {
		if choices = append(choices, sidecar.Name); sidecar.Name == name {
			return source{name: name, pods: pods, container: name}, nil
		}
	}
	switch strings.TrimPrefix(strings.NewReplacer("-", "", "_", "", " ", "").Replace(name), "kube") {
	case "apiserver":
		return source{name: apiServer, pods: pods, container: "kube-apiserver", audited: audits(spec)}, nil
	case "controllermanager":
		return source{name: "controller-manager", pods: pods, container: "kube-controller-manager"}, nil
	case "scheduler":
		return source{name: "scheduler", pods: pods, container: "kube-scheduler"}, nil
	case tunnel, "konnectivity", "konnectivityserver":
		pods[componentLabel] = tunnel
		return source{name: tunnel, pods: pods}, nil
	}
	return source{}, fmt.Errorf("tenant %q has no component %q; give --component one of %s", t.Name, given, strings.Join(choices, ", "))
}

func audits(spec *v1alpha1.TenantClusterSpec) bool {
	return spec.Audit.Policy != "" || spec.Audit.PolicyConfigMapName != "" ||
		slices.ContainsFunc(spec.ControlPlane.APIServer.ExtraArgs, func(arg v1alpha1.Arg) bool { return strings.HasSuffix(arg.Name, "audit-policy-file") })
}

func checkAudit(cluster *kube.Cluster, t *v1alpha1.TenantCluster, s source) error {
	switch spec := tenantstate.InForce(t); {
	case s.container != "kube-apiserver":
		return fmt.Errorf("only the API server writes audit events; leave out --component %s, or --audit", s.name)
	case !s.audited:
		return fmt.Errorf("tenant %q has no audit policy, so it writes no audit events; name a template that has one, or set spec.audit.policy, with: %s",
			t.Name, cluster.KubectlOn(t, "edit"))
	case spec.Audit.ToFile:
		sidecar := "SIDECAR"
		if len(spec.ControlPlane.Sidecars) == 1 {
			sidecar = spec.ControlPlane.Sidecars[0].Name
		}
		return fmt.Errorf("tenant %q has spec.audit.toFile, so its audit events go wherever its sidecar ships them; see that sidecar's own log with: %s",
			t.Name, cluster.BerthOn(t, "logs", "--component", sidecar))
	}
	return nil
}

// status returns that of the source's container in a pod. It is empty until the pod has a node.
func (s source) status(pod *corev1.Pod) corev1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if status.Name == s.container || s.container == "" {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

// started reports whether the source's container has a log in a pod.
func (s source) started(pod *corev1.Pod) bool {
	status := s.status(pod)
	return status.State.Running != nil || status.State.Terminated != nil || status.LastTerminationState.Terminated != nil
}
