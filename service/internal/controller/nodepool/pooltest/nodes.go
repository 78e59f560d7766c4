package pooltest

import (
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/workers/nodedisk"
	"berth.dev/berth/service/internal/workers/poolkey"
	"berth.dev/berth/service/internal/workers/workerstest"
)

// TenantID is that of the tenant of a pool from [OfPods].
const TenantID = "first"

// Settings are the chart's defaults.
var Settings = nodespec.Settings{PodImage: "berth-node:1", MicroVMImage: "berth-microvm:1", PullPolicy: "IfNotPresent", KVMResource: "example.com/kvm"}

// OfPods makes the world's pool one of pods, which a policy allows.
func OfPods(w *workerstest.World) {
	w.Pool.Spec.Pods, w.Pool.Status.TenantID, w.Tenant.Status.ID = &v1alpha1.PoolPods{}, TenantID, TenantID
	w.Tenant.Spec.Network = v1alpha1.Network{PodCIDRs: []string{"10.244.0.0/16"}, ServiceCIDRs: []string{"10.96.0.0/12"}}
	w.Others = append(w.Others, &v1alpha1.TenantPolicy{
		ObjectMeta: metav1.ObjectMeta{Name: "all"}, Spec: v1alpha1.TenantPolicySpec{AllowPrivilegedWorkers: new(true)},
	})
}

// OfMicroVMs makes it one of microVMs.
func OfMicroVMs(w *workerstest.World) {
	OfPods(w)
	w.Pool.Spec.Pods, w.Pool.Spec.MicroVMs, w.Others = nil, &v1alpha1.PoolMicroVMs{}, nil
}

// Node is one node of such a pool. Its objects can be changed until the world starts.
type Node struct {
	*v1alpha1.PoolNode
	Deployment *appsv1.Deployment
	Pod        *corev1.Pod
	Disk       *corev1.PersistentVolumeClaim
}

// Claimed adds a node that has no objects yet, and whose claim came to a step a minute ago. It stays valid until the next is added.
func Claimed(w *workerstest.World, step v1alpha1.ClaimStep) *v1alpha1.PoolNode {
	if !poolkey.RunsNodes(w.Pool) {
		OfPods(w)
	}
	nodes := &w.Pool.Status.Nodes
	name := poolkey.NodeName(w.Pool, len(*nodes))
	claim := v1alpha1.HostClaim{
		ID: "claim-" + name, Owner: poolkey.Owner(w.Pool), ClusterName: "blue", TenantID: TenantID, Step: step, Since: metav1.NewTime(w.Now.Add(-time.Minute)),
		NodeName: name, Version: workerstest.Version, Template: nodespec.Template(w.Pool, w.Tenant),
	}
	claim.NodeLabels = poolkey.NodeLabels(w.Pool, &v1alpha1.Host{}, claim.ID)
	*nodes = append(*nodes, v1alpha1.PoolNode{Claim: claim, ObjectName: name + "-x", Address: fmt.Sprint("100.127.0.", len(*nodes)+2)})
	return &(*nodes)[len(*nodes)-1]
}

// Running adds a node with its objects, a ready pod and a Ready Node.
func Running(w *workerstest.World, step v1alpha1.ClaimStep) Node {
	node := Node{PoolNode: Claimed(w, step)}
	node.Deployment = nodespec.Renderer{Settings: Settings, Pool: w.Pool, Tenant: w.Tenant}.Deployment(*node.PoolNode)
	node.Deployment.Labels = poolkey.Objects(w.Pool).Labels(nil)
	node.Pod, node.Disk = ReadyPod(node.Deployment, w.Now.Add(-time.Hour)), &corev1.PersistentVolumeClaim{ObjectMeta: nodedisk.InUse(w.Pool, *node.PoolNode)}
	node.Disk.Spec.VolumeName = "volume"
	w.Others = append(w.Others, node.Deployment, node.Pod, node.Disk)
	w.Workers.Register(&v1alpha1.Host{Status: v1alpha1.HostStatus{Claim: &node.Claim}})
	return node
}

// ReadyPod returns the pod that a Deployment would get.
func ReadyPod(deployment *appsv1.Deployment, since time.Time) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: *deployment.Spec.Template.ObjectMeta.DeepCopy(), Status: corev1.PodStatus{
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(since)}},
		ContainerStatuses: []corev1.ContainerStatus{
			{Name: "node", Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(since)}}},
		},
	}}
	pod.Namespace, pod.Name, pod.CreationTimestamp = deployment.Namespace, deployment.Name+"-pod", metav1.NewTime(since)
	return pod
}

// Unready makes the node's pod one that runs, and has not reported.
func (n Node) Unready() {
	n.Pod.Status.Conditions[0].Status, n.Pod.Status.ContainerStatuses[0].Ready = corev1.ConditionFalse, false
}

// Unschedulable makes it one that fits no management node.
func (n Node) Unschedulable(why string) {
	n.Pod.Status = corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: why}}}
}
