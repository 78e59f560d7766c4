// Package podfault says why the pod of a pool's Deployment does not run.
package podfault

import (
	"context"
	"strings"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/refusal"
)

// Faults remembers what it must between passes.
type Faults struct {
	Objects owned.Objects
	// KVMResource is the name under which management nodes offer /dev/kvm.
	KVMResource string
	// FailedAfter is how long a fault of a new pod lasts before it is the user's to cure. Volumes and nodes may be on their way.
	FailedAfter time.Duration

	retries refusal.Retries
}

// Of returns the fault of the Deployment of a name, or nil. subject begins the message.
func (f *Faults) Of(ctx context.Context, cc *controllercontext.Context, name, subject string) error {
	workload := cc.Workloads[name]
	if workload.Deployment == nil {
		return nil
	}
	refused, err := f.retries.Present(ctx, f.Objects, refusal.Workload{
		ID: string(workload.Deployment.UID), Namespace: cc.Object.Namespace, Selector: nodespec.Selector(cc.Object, name),
		Template: cc.Template, Pods: len(workload.Pods), Recorded: refusal.Of(workload.Deployment),
	}, cc.Now, cc.RequeueAfter)
	pod := workload.Pod
	switch {
	case err != nil:
		return err
	case strings.Contains(refused, "violates PodSecurity") && cc.Object.Spec.Pods != nil:
		return chain.Invalid(v1alpha1.ReasonUnavailablePods, "the namespace's Pod Security level forbids the privileged pod of %s; "+
			"ask the platform's admin to label the namespace pod-security.kubernetes.io/enforce=privileged, or use microVMs", subject)
	case refused != "":
		return chain.Invalid(v1alpha1.ReasonUnavailablePods, "the pod of %s cannot be created: %s", subject, refused)
	case pod == nil:
		return nil
	case strings.Contains(podhealth.Unschedulable(pod), "Insufficient "+f.KVMResource):
		return chain.Invalid(v1alpha1.ReasonNoKVM, "no management node that fits %s offers KVM, as the resource %s; "+
			"install a device plugin for /dev/kvm, or set spec.microVMs.emulation: true", subject, f.KVMResource)
	}
	health := podhealth.Of(pod)
	if !health.Faulty {
		return nil
	}
	problem := health.Problem
	switch class, unbound := nodespec.Disk(cc.Object.Spec).StorageClassName, strings.Contains(podhealth.Unschedulable(pod), "PersistentVolumeClaims"); {
	case unbound && class != "":
		problem = "its disk gets no volume; check that the management cluster has the StorageClass " + class + ", or correct storageClassName"
	case unbound:
		problem = "its disk gets no volume; check that the management cluster has a default StorageClass, or name one in storageClassName"
	case strings.Contains(problem, "cannot pull"):
		problem += "; each version of Kubernetes needs its own image of the nodes, which the platform's admin builds with make dist"
	}
	if cc.Reached(pod.CreationTimestamp.Add(f.FailedAfter)) {
		return chain.Invalid(v1alpha1.ReasonUnavailablePods, "%s does not run: %s", subject, problem)
	}
	return chain.Waiting(v1alpha1.ReasonUnavailablePods, "%s does not run: %s", subject, problem)
}
