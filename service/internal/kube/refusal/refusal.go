// Package refusal says why the management cluster does not create a Deployment's pod, such as a quota or Pod Security.
package refusal

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
)

const (
	// failedCreate is the reason of the condition ReplicaFailure when a pod cannot be made. That condition also reports one that cannot be deleted.
	failedCreate = "FailedCreate"
	// lifetime is how old a refusal may be before the pod is asked for again.
	lifetime = 15 * time.Second
	// retryTime is how long the ReplicaSet controller is given to ask.
	retryTime = 3 * time.Second
)

var refusedPod = regexp.MustCompile(`^pods? "[^"]*" is forbidden: `)

// withoutPodName drops the name that each try draws anew, so that a lasting cause gives one message.
func withoutPodName(refusal string) string { return refusedPod.ReplaceAllString(refusal, "") }

// Of returns the refusal that a Deployment has recorded, or "". It may be out of date.
func Of(deployment *appsv1.Deployment) string {
	for _, c := range deployment.Status.Conditions {
		if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == failedCreate {
			return withoutPodName(c.Message)
		}
	}
	return ""
}

// Workload is a Deployment, as a pass has found it.
type Workload struct {
	// ID tells it from every other.
	ID, Namespace string
	Selector      map[string]string
	// Template is the annotation of the pods that are wanted, and Pods is how many there are of any.
	Template string
	Pods     int
	// Recorded is what [Of] returns.
	Recorded string
}

// Retries remembers each refusal while its pod is asked for again, so that a status does not flicker meanwhile. The zero value is ready for use.
type Retries struct {
	mutex sync.Mutex
	byID  map[string]retry
}

type retry struct {
	refusal string
	pods    int
	until   time.Time
}

func (r *Retries) note(id string, open retry) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.byID == nil {
		r.byID = map[string]retry{}
	}
	r.byID[id] = open
}

func (r *Retries) open(id string, now time.Time) (retry, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	open, found := r.byID[id]
	maps.DeleteFunc(r.byID, func(_ string, other retry) bool { return !now.Before(other.until) })
	return open, found
}

// Present returns the cause as it is now. A ReplicaSet keeps the message of its first refusal for as long as any follows,
// and tries ever more rarely. Removing its condition makes it try at once, and record what it is told then.
func (r *Retries) Present(ctx context.Context, objects owned.Objects, w Workload, now time.Time, requeue func(time.Duration)) (string, error) {
	refusal := w.Recorded
	open, retrying := r.open(w.ID, now)
	if refusal == "" && !retrying {
		return "", nil
	}
	var list appsv1.ReplicaSetList
	if err := objects.Live.List(ctx, &list, client.InNamespace(w.Namespace), client.MatchingLabels(w.Selector)); err != nil {
		return refusal, microerror.Mask(fmt.Errorf("cannot list the ReplicaSets: %w", err))
	}
	if retrying {
		refusal = ""
		if left := open.until.Sub(now); left > 0 && open.pods == w.Pods {
			refusal = open.refusal
			requeue(left)
		}
	}
	set, index := refused(list.Items, w.Template)
	if set == nil {
		return refusal, nil
	}
	failure := set.Status.Conditions[index]
	refusal = withoutPodName(failure.Message)
	if left := failure.LastTransitionTime.Add(lifetime).Sub(now); left > 0 {
		requeue(left)
		return refusal, nil
	}
	before := set.DeepCopy()
	set.Status.Conditions = slices.Delete(set.Status.Conditions, index, index+1)
	r.note(w.ID, retry{refusal: refusal, pods: w.Pods, until: now.Add(retryTime)})
	requeue(retryTime)
	err := objects.Client.Status().Patch(ctx, set, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return refusal, microerror.Mask(client.IgnoreNotFound(err))
}

// refused returns a ReplicaSet that cannot make its pods, that of template if it is one, and the index of the condition that says so.
func refused(sets []appsv1.ReplicaSet, template string) (found *appsv1.ReplicaSet, index int) {
	for i := range sets {
		at := slices.IndexFunc(sets[i].Status.Conditions, func(c appsv1.ReplicaSetCondition) bool {
			return c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == failedCreate
		})
		if at >= 0 && (found == nil || sets[i].Spec.Template.Annotations[podspec.TemplateAnnotation] == template) {
			found, index = &sets[i], at
		}
	}
	return found, index
}
