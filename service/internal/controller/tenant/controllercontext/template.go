package controllercontext

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podspec"
)

// PodTemplate returns what the pods of the control plane and of the tunnel share: their confinement, placement and metadata.
func (c *Context) PodTemplate(selector map[string]string) corev1.PodTemplateSpec {
	plane, pod := c.Spec.ControlPlane, podspec.Restricted()
	pod.NodeSelector, pod.Tolerations, pod.Affinity = plane.NodeSelector, plane.Tolerations, plane.Affinity
	podspec.Spread(&pod, selector)
	podspec.LeaveLostNode(&pod)
	pod.PriorityClassName, pod.ImagePullSecrets = cmp.Or(plane.PriorityClassName, podspec.ControlPlanePriorityClass), plane.ImagePullSecrets
	if c.Object.Status.Components.AssignedUserIDs {
		podspec.LeaveUserOpen(&pod)
	}
	return corev1.PodTemplateSpec{Spec: pod, ObjectMeta: metav1.ObjectMeta{
		Labels: labels.Merge(plane.PodLabels, key.Owner(c.Object).Labels(selector)), Annotations: labels.Merge(nil, plane.PodAnnotations),
	}}
}
