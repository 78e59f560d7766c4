package members

import (
	"context"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/podspec"
)

// placementTimeout is how long a member waits for a node of its own.
const placementTimeout = time.Minute

// evenSpread prefers as many members in each zone and on each node. It has no effect where nodes have no zone.
func evenSpread(selector map[string]string) (constraints []corev1.TopologySpreadConstraint) {
	for _, domain := range []string{corev1.LabelTopologyZone, corev1.LabelHostname} {
		constraints = append(constraints, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: domain, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: &metav1.LabelSelector{MatchLabels: selector},
		})
	}
	return constraints
}

// spread puts each member on the node that has the fewest, so that three members fit one node and use three.
// Unless strict is set, the scheduler only prefers that.
func spread(pod *corev1.PodSpec, selector map[string]string, strict bool) {
	podspec.Spread(pod, selector)
	if strict {
		pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			MaxSkew:           1,
			TopologyKey:       corev1.LabelHostname,
			WhenUnsatisfiable: corev1.DoNotSchedule,
			NodeTaintsPolicy:  new(corev1.NodeInclusionPolicyHonor),
			LabelSelector:     &metav1.LabelSelector{MatchLabels: selector},
		})
	}
}

// strictSpread is false from when a member has waited too long for a node until each has one. Its volume may be
// tied to another member's node, and a store that shares a node is better than one that is down.
func (r *Resource) strictSpread(ctx context.Context, cc *controllercontext.Context, live *appsv1.StatefulSet) (bool, error) {
	template := live.Spec.Template.Spec
	relaxed := len(template.Containers) > 0 && !slices.ContainsFunc(template.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.DoNotSchedule
	})
	for _, member := range cc.Object.Status.Members {
		var pod corev1.Pod
		err := r.config.Objects.Client.Get(ctx, client.ObjectKey{Namespace: r.config.Namespace, Name: member.Name}, &pod)
		if client.IgnoreNotFound(err) != nil {
			return false, microerror.Mask(err)
		}
		refused := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse
		})
		if pod.Spec.NodeName == "" && (relaxed || refused && cc.Now.Sub(pod.CreationTimestamp.Time) > placementTimeout) {
			return false, nil
		}
	}
	return true, nil
}
