package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/refusal"
	"berth.dev/berth/service/internal/tenantapi"
)

const (
	// startTimeout is how long a pod may be unready with no error to show, as it is when a volume never mounts.
	startTimeout = 10 * time.Minute
	// clearTimeout ends the wait for a pod that has ended, and that a finalizer keeps.
	clearTimeout = 30 * time.Second
)

// EnsureCreated fills cc.Workload, and the counts and version in the status.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	tenant, status := cc.Object, &cc.Object.Status
	if status.ID == "" {
		return nil
	}

	deployment := &appsv1.Deployment{ObjectMeta: key.Object(tenant)}
	found, err := r.config.Objects.Find(ctx, deployment)
	if err != nil {
		return err
	}
	cc.Workload.Exists = found && key.Owner(tenant).Owns(deployment)
	cc.Workload.ScaledUp = cc.Workload.Exists && ptr.Deref(deployment.Spec.Replicas, 1) > 0
	cc.Workload.Refusal = refusal.Of(deployment)

	var pods corev1.PodList
	if err := r.config.Objects.Client.List(ctx, &pods, client.InNamespace(tenant.Namespace), client.MatchingLabels(key.Selector(tenant))); err != nil {
		return microerror.Mask(err)
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	status.Replicas = 0
	for i := range pods.Items {
		pod, end := &pods.Items[i], pods.Items[i].DeletionTimestamp
		cc.Workload.Clearing = cc.Workload.Clearing || podhealth.Finished(pod) && end != nil && cc.Now.Before(end.Add(clearTimeout))
		// A pod that outstays its grace period is on a node that no longer reports.
		if podhealth.Finished(pod) || end != nil && !cc.Now.Before(end.Time) {
			continue
		}
		if end != nil {
			cc.RequeueAfter(end.Sub(cc.Now))
		} else {
			status.Replicas++
		}
		cc.Workload.Pods = append(cc.Workload.Pods, controllercontext.Pod{
			Health:     health(cc, pod),
			Candidates: candidates(pod),
			Leaving:    end != nil,
			Ran:        slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Name == "kube-apiserver" && c.Ready }),
			Direct:     pod.Annotations[key.StoreAnnotation] == "",
			Version:    pod.Annotations[key.VersionAnnotation],
			Hosts:      strings.Fields(pod.Annotations[key.HostsAnnotation]),
			Template:   pod.Annotations[key.TemplateAnnotation],
		})
	}

	ready := cc.Workload.Ready()
	status.ReadyReplicas, status.Selector = int32(len(ready)), labels.FormatLabels(key.Selector(tenant))
	if len(ready) > 0 {
		status.Version = slices.MinFunc(ready, func(a, b controllercontext.Pod) int { return kubeversion.Compare(a.Version, b.Version) }).Version
	}
	return nil
}

// health is [podhealth.Of], with a start that never ends as a fault.
func health(cc *controllercontext.Context, pod *corev1.Pod) podhealth.Health {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
	if i < 0 {
		return podhealth.Of(pod)
	}
	since := pod.Status.Conditions[i].LastTransitionTime
	for j, container := range pod.Status.ContainerStatuses {
		// With no startup probe, the kubelet calls a container started as soon as it runs. One in a crash loop would then seem cured at each try.
		if running := container.State.Running; running != nil && !running.StartedAt.Before(&since) {
			pod.Status.ContainerStatuses[j].Started = new(false)
		}
	}
	found := podhealth.Of(pod)
	if found.Ready || found.Faulty {
		return found
	}
	if left := since.Add(startTimeout).Sub(cc.Now); left > 0 {
		cc.RequeueAfter(left)
		return found
	}
	return podhealth.Health{Faulty: true, Problem: fmt.Sprintf("%s, and has not been ready for %.0f minutes; see kubectl describe pod -n %s %s",
		found.Problem, startTimeout.Minutes(), pod.Namespace, pod.Name)}
}

func candidates(pod *corev1.Pod) (found []tenantapi.Candidate) {
	for _, container := range pod.Status.ContainerStatuses {
		if running := container.State.Running; running != nil && container.Name != "kube-apiserver" {
			found = append(found, tenantapi.Candidate{Program: container.Name, Pod: pod.Name, Started: running.StartedAt.Unix()})
		}
	}
	return found
}
