// Package pods is the kind of worker that runs in a pod of the management cluster, as that pod itself or as a microVM.
// Such a worker has no Host and no agent. Its claim is in the pool's status, and what an agent would report is read from its pod.
package pods

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

const (
	// tokenPeriod leaves a token time to be used after it was handed over.
	tokenPeriod = tenantapi.TokenLifetime * 2 / 3
	// rejoinAfter is how long a node may run without reporting, before it gets a token in case its credential is lost or has expired.
	rejoinAfter = time.Minute
)

// Kind implements [controllercontext.Kind].
type Kind struct{ Objects owned.Objects }

// Observe implements [controllercontext.Kind]. It also fills cc.Workloads.
func (k Kind) Observe(ctx context.Context, cc *controllercontext.Context) (err error) {
	if cc.Workloads, err = k.workloads(ctx, cc.Object); err != nil {
		return err
	}
	cc.Nodes.Items = slices.Clone(cc.Nodes.Items)
	for i := range cc.Object.Status.Nodes {
		node := &cc.Object.Status.Nodes[i]
		workload := cc.Workloads[node.ObjectName]
		if err := k.locate(ctx, node, workload); err != nil {
			return err
		}
		at := slices.IndexFunc(cc.Nodes.Items, func(n tenantapi.Node) bool { return n.Name == node.Claim.NodeName })
		// A Node goes on saying Ready for a time after its pod has stopped.
		if at >= 0 && !workload.Ready() {
			cc.Nodes.Items[at].Ready = false
		}
		host := &v1alpha1.Host{ObjectMeta: metav1.ObjectMeta{Namespace: cc.Object.Namespace, Name: node.Claim.NodeName}}
		host.Spec.FailureDomain, host.Status.Claim = node.FailureDomain, node.Claim.DeepCopy()
		host.Status.Conditions = []metav1.Condition{reachable(workload)}
		host.Status.Agent = report(cc, node.Claim, workload, at >= 0 && cc.Nodes.Items[at].ClaimID == node.Claim.ID)
		cc.Hosts = append(cc.Hosts, host)
	}
	sortHosts(cc)
	return nil
}

func sortHosts(cc *controllercontext.Context) {
	slices.SortFunc(cc.Hosts, func(a, b *v1alpha1.Host) int { return cmp.Compare(a.Name, b.Name) })
}

func (k Kind) workloads(ctx context.Context, pool *v1alpha1.NodePool) (map[string]controllercontext.Workload, error) {
	var deployments appsv1.DeploymentList
	var pods corev1.PodList
	of := []client.ListOption{client.InNamespace(pool.Namespace), client.MatchingLabels{v1alpha1.PoolIDLabel: poolkey.ID(pool)}}
	if err := errors.Join(k.Objects.Client.List(ctx, &deployments, of...), k.Objects.Client.List(ctx, &pods, of...)); err != nil {
		return nil, microerror.Mask(fmt.Errorf("cannot list the pool's pods: %w", err))
	}
	found := map[string]controllercontext.Workload{}
	for i, deployment := range deployments.Items {
		found[deployment.Name] = controllercontext.Workload{Deployment: &deployments.Items[i]}
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	for _, pod := range pods.Items {
		if podhealth.Finished(&pod) {
			continue
		}
		name := pod.Labels[v1alpha1.NodeObjectLabel]
		workload := found[name]
		if workload.Pods = append(workload.Pods, pod); pod.DeletionTimestamp == nil {
			workload.Pod = &pod
		}
		found[name] = workload
	}
	return found, nil
}

// locate reads a management node's zone once, when the pod comes to it. Nodes are not cached.
func (k Kind) locate(ctx context.Context, node *v1alpha1.PoolNode, workload controllercontext.Workload) error {
	if workload.Pod == nil || workload.Pod.Spec.NodeName == "" || workload.Pod.Spec.NodeName == node.ManagementNode {
		return nil
	}
	on := &corev1.Node{}
	if err := k.Objects.Live.Get(ctx, client.ObjectKey{Name: workload.Pod.Spec.NodeName}, on); client.IgnoreNotFound(err) != nil {
		return microerror.Mask(fmt.Errorf("cannot read the management node: %w", err))
	}
	node.ManagementNode, node.FailureDomain = workload.Pod.Spec.NodeName, on.Labels[corev1.LabelTopologyZone]
	return nil
}

// reachable is False only for a pod whose management node has gone silent. Any other fault would befall
// a replacement too, which would also lack the volumes on this node's disk.
func reachable(workload controllercontext.Workload) metav1.Condition {
	for i := range workload.Pods {
		if since := podhealth.SilentSince(&workload.Pods[i]); since != nil && !workload.Ready() {
			return metav1.Condition{Type: v1alpha1.ConditionReachable, Status: metav1.ConditionFalse, LastTransitionTime: *since}
		}
	}
	return metav1.Condition{Type: v1alpha1.ConditionReachable, Status: metav1.ConditionTrue}
}

// report is what an agent would say. Fetched is left to the resource nextimage.
func report(cc *controllercontext.Context, claim v1alpha1.HostClaim, workload controllercontext.Workload, registered bool) (agent v1alpha1.AgentStatus) {
	if claim.Step.Resets() {
		if workload.Deployment == nil && len(workload.Pods) == 0 {
			agent.Released = claim.ID
		}
		return agent
	}
	joining := claim.Step == v1alpha1.ClaimJoining
	if registered || !joining {
		agent.ClaimID = claim.ID
	}
	if workload.Ready() && workload.Pod.Annotations[podspec.TemplateAnnotation] == claim.Template {
		agent.Version = workload.Pod.Annotations[podspec.VersionAnnotation]
	}
	since := claim.Since.Time
	if !joining {
		if since = podhealth.RunningSince(workload.Pod); since.IsZero() || workload.Ready() || !cc.Reached(since.Add(rejoinAfter)) {
			return agent
		}
	}
	period := cc.Now.Sub(since) / tokenPeriod
	cc.RequeueAfter(since.Add((period + 1) * tokenPeriod).Sub(cc.Now))
	agent.JoinRequest = fmt.Sprint(claim.ID, "-", since.Unix(), "-", int64(period))
	return agent
}
