//go:build e2e

package bench_test

import (
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
)

// tuning matches the flags by which Berth departs from the programs' defaults.
var tuning = regexp.MustCompile(`^--(leader-elect-|kube-api-burst|shutdown-)`)

// stockPod is the seed's control plane on an empty prefix, with default runtime settings and no probes.
func stockPod(b *testing.B, seed *e2e.Tenant, name string) *corev1.Pod {
	model := seed.Pods(b)[0]
	pod := &corev1.Pod{ObjectMeta: e2e.Named(seed.Namespace, name+"-stock"), Spec: model.Spec}
	pod.Annotations = model.Annotations // They hold the API server's configuration files.
	pod.Spec.NodeName, pod.Spec.TerminationGracePeriodSeconds = "", new(int64(1))
	for i := range pod.Spec.Containers {
		c := &pod.Spec.Containers[i]
		c.StartupProbe, c.ReadinessProbe, c.LivenessProbe, c.Command = nil, nil, nil, slices.DeleteFunc(c.Command, tuning.MatchString)
		if i > 0 { // Only the API server needs to be given a serving certificate.
			c.Command = slices.DeleteFunc(c.Command, func(flag string) bool { return strings.HasPrefix(flag, "--tls-") })
		}
		c.Env = slices.DeleteFunc(c.Env, func(v corev1.EnvVar) bool { return strings.HasPrefix(v.Name, "GO") })
	}
	pod.Spec.Containers[0].Command = append(pod.Spec.Containers[0].Command, "--etcd-prefix="+seed.Status.DataStore.Prefix+"/"+name)
	return pod
}

// startPod returns at the first good /readyz of the pod's API server.
func startPod(b *testing.B, seed *e2e.Tenant, pod *corev1.Pod) *rest.Config {
	e2e.Must(b, e2e.Management.Create(b.Context(), pod))
	config := seed.Config(b)
	e2e.Eventually(b, "the pod's address", func() error { return e2e.Same(true, e2e.Get(b, pod).Status.PodIP != "") })
	config.Host, config.ServerName = "https://"+net.JoinHostPort(pod.Status.PodIP, "6443"), "kubernetes"
	api := e2e.Client(b, config).RESTClient()
	e2e.Eventually(b, "/readyz", func() error { return api.Get().AbsPath("/readyz").MaxRetries(0).Do(b.Context()).Error() })
	return config
}

func removePod(b *testing.B, pod *corev1.Pod) {
	e2e.Must(b, e2e.Management.Delete(b.Context(), pod))
	e2e.AwaitGone(b, pod.DeepCopy())
}
