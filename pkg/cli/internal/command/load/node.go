package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/cli/internal/inside"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// importOn runs the node's own ctr, through a pod of the one image that every node has. So it takes no right but the tenant's admin's.
func importOn(ctx context.Context, api *inside.Client, node *corev1.Node, content io.Reader) error {
	if !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionUnknown
	}) {
		return errors.New("its kubelet does not report; try again once it is Ready")
	}
	deadline, _ := ctx.Deadline()
	pods := api.CoreV1().Pods(metav1.NamespaceSystem)
	created, err := pods.Create(ctx, importer(node.Name, time.Until(deadline)), metav1.CreateOptions{})
	if err != nil {
		return api.Explain(err)
	}
	defer func() { _ = pods.Delete(context.WithoutCancel(ctx), created.Name, metav1.DeleteOptions{}) }() // Its deadline would end it too.
	pod, err := inside.Await(ctx, api, pods.Get, created.Name, "the pod that loads them", time.Until(deadline), func(pod *corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodPending
	})
	switch {
	case err != nil && !time.Now().Before(deadline):
		return errors.New("it did not start the pod that loads them within --timeout; try again once the worker runs")
	case err != nil:
		return err
	case pod.Status.Phase != corev1.PodRunning:
		return fmt.Errorf("the pod that loads them has ended: %s", terminal.Line(pod.Status.Message))
	}
	return api.Exec(ctx, pod, content, "/busybox", "chroot", "/node", "/usr/bin/ctr", "--namespace=k8s.io", "images", "import", "-")
}

// importer is on the node's own network, so that it needs no CNI.
func importer(node string, lifetime time.Duration) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "berth-load-"}, Spec: corev1.PodSpec{
		NodeName:                      node,
		HostNetwork:                   true,
		Tolerations:                   []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		RestartPolicy:                 corev1.RestartPolicyNever,
		ActiveDeadlineSeconds:         new(int64(lifetime.Seconds()) + 1),
		TerminationGracePeriodSeconds: new(int64(1)),
		AutomountServiceAccountToken:  new(false),
		Containers: []corev1.Container{{
			Name: "load", Image: nodeprotocol.PauseImage, ImagePullPolicy: corev1.PullNever, VolumeMounts: []corev1.VolumeMount{{Name: "node", MountPath: "/node"}},
		}},
		Volumes: []corev1.Volume{{Name: "node", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/"}}}},
	}}
}
