package serverpods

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
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

const (
	// refusalLifetime is how old a refusal may be before the pod is asked for again.
	refusalLifetime = 15 * time.Second
	// retryTime is how long the ReplicaSet controller is given to ask.
	retryTime = 3 * time.Second
)

// retries remembers each refusal while its pod is asked for again, so that the status does not flicker meanwhile.
type retries struct {
	mutex   sync.Mutex
	tenants map[types.UID]retry
}

type retry struct {
	refusal string
	pods    int
	until   time.Time
}

func (r *retries) note(tenant types.UID, open retry) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.tenants[tenant] = open
}

func (r *retries) open(tenant types.UID, now time.Time) (retry, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	open, found := r.tenants[tenant]
	maps.DeleteFunc(r.tenants, func(_ types.UID, other retry) bool { return !now.Before(other.until) })
	return open, found
}

// refreshRefusal replaces cc.Workload.Refusal by the present cause. A ReplicaSet keeps the message of its first refusal for as long
// as any follows, and tries ever more rarely. Removing its condition makes it try at once, and record what it is told then.
func (r *Resource) refreshRefusal(ctx context.Context, cc *controllercontext.Context) error {
	open, retrying := r.retries.open(cc.Object.UID, cc.Now)
	if cc.Workload.Refusal == "" && !retrying {
		return nil
	}
	var list appsv1.ReplicaSetList
	if err := r.config.Objects.Live.List(ctx, &list, client.InNamespace(cc.Object.Namespace), client.MatchingLabels(key.Selector(cc.Object))); err != nil {
		return microerror.Mask(fmt.Errorf("cannot list the control plane's ReplicaSets: %w", err))
	}
	if retrying {
		cc.Workload.Refusal = ""
		if left := open.until.Sub(cc.Now); left > 0 && open.pods == len(cc.Workload.Pods) {
			cc.Workload.Refusal = open.refusal
			cc.RequeueAfter(left)
		}
	}
	set, index := refused(list.Items, cc.Template)
	if set == nil {
		return nil
	}
	failure := set.Status.Conditions[index]
	cc.Workload.Refusal = withoutPodName(failure.Message)
	if left := failure.LastTransitionTime.Add(refusalLifetime).Sub(cc.Now); left > 0 {
		cc.RequeueAfter(left)
		return nil
	}
	before := set.DeepCopy()
	set.Status.Conditions = slices.Delete(set.Status.Conditions, index, index+1)
	r.retries.note(cc.Object.UID, retry{refusal: cc.Workload.Refusal, pods: len(cc.Workload.Pods), until: cc.Now.Add(retryTime)})
	cc.RequeueAfter(retryTime)
	err := r.config.Objects.Client.Status().Patch(ctx, set, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	return microerror.Mask(client.IgnoreNotFound(err))
}

// refused returns a ReplicaSet that cannot make its pods, that of template if it is one, and the index of the condition that says so.
func refused(sets []appsv1.ReplicaSet, template string) (found *appsv1.ReplicaSet, index int) {
	for i := range sets {
		at := slices.IndexFunc(sets[i].Status.Conditions, func(c appsv1.ReplicaSetCondition) bool {
			return c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue && c.Reason == key.FailedCreate
		})
		if at >= 0 && (found == nil || sets[i].Spec.Template.Annotations[key.TemplateAnnotation] == template) {
			found, index = &sets[i], at
		}
	}
	return found, index
}

var refusedPod = regexp.MustCompile(`^pods? "[^"]*" is forbidden: `)

// withoutPodName drops the name that each try draws anew, so that a lasting cause gives one message.
func withoutPodName(refusal string) string { return refusedPod.ReplaceAllString(refusal, "") }
