package kube

import (
	"context"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// PodKind is that of pods.
var PodKind = corev1.SchemeGroupVersion.WithKind("Pod")

// Log opens the log of a pod's container, with no limit on how long it is read.
func (c *Cluster) Log(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions) (io.ReadCloser, error) {
	return c.streams.Get().AbsPath("/api/v1/namespaces", pod.Namespace, "pods", pod.Name, "log").
		SpecificallyVersionedParams(options, runtime.NewParameterCodec(c.Scheme()), corev1.SchemeGroupVersion).Stream(ctx)
}
