package members

import (
	"context"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/datastore/controllercontext"
	"berth.dev/berth/service/internal/podhealth"
	"berth.dev/berth/service/internal/storekey"
)

// volumePatience is how long a claim may stay unbound, with no word from the scheduler, before that is a fault.
const volumePatience = 30 * time.Second

// observe fills cc.Members with the count of ready members and the worst problem among the rest.
func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) error {
	members := controllercontext.Members{Wanted: cc.Managed().Replicas}
	for i := range members.Wanted {
		problem, err := r.problem(ctx, cc, fmt.Sprintf("%s-%d", storekey.Name(cc.Object.Name), i))
		if err != nil {
			return microerror.Mask(err)
		}
		if problem.None() {
			members.Ready++
		} else if members.Problem.None() || members.Problem.Reason == v1alpha1.ReasonProvisioning {
			members.Problem = problem
		}
	}
	if !members.Problem.None() {
		members.Problem.Message = controlloop.Sentence(fmt.Sprintf("%d of %d members are unavailable: %s",
			members.Wanted-members.Ready, members.Wanted, members.Problem.Message))
		if members.Problem.Reason == v1alpha1.ReasonProvisioning && cc.HasServed() && cc.Condition(v1alpha1.ConditionReconciling).Reason != v1alpha1.ReasonProvisioning {
			members.Problem.Reason = v1alpha1.ReasonUnavailablePods
		}
	}
	cc.Members = members
	return nil
}

func (r *Resource) problem(ctx context.Context, cc *controllercontext.Context, name string) (controlloop.Cause, error) {
	var pod corev1.Pod
	if err := r.config.Objects.Client.Get(ctx, client.ObjectKey{Namespace: r.config.Namespace, Name: name}, &pod); apierrors.IsNotFound(err) {
		return controlloop.Cause{Reason: v1alpha1.ReasonProvisioning, Message: fmt.Sprintf(
			"pod %s/%s does not exist; if that lasts, the events of its StatefulSet say why", r.config.Namespace, name)}, nil
	} else if err != nil {
		return controlloop.Cause{}, err
	}
	health := podhealth.Of(&pod)
	if health.Ready {
		return controlloop.Cause{}, nil
	}

	var claim corev1.PersistentVolumeClaim
	err := r.config.Objects.Client.Get(ctx, client.ObjectKey{Namespace: r.config.Namespace, Name: dataVolume + "-" + name}, &claim)
	unbound := err == nil && claim.Status.Phase != corev1.ClaimBound
	switch {
	case unbound && (health.Faulty || cc.Now.Sub(claim.CreationTimestamp.Time) > volumePatience):
		return controlloop.Cause{Reason: v1alpha1.ReasonVolumePending, Message: fmt.Sprintf(
			"claim %s/%s has no volume; %s; %s", claim.Namespace, claim.Name, volumeAdvice(&claim), health.Problem)}, nil
	case health.Faulty:
		return controlloop.Cause{Reason: v1alpha1.ReasonUnavailablePods, Message: health.Problem}, nil
	default:
		return controlloop.Cause{Reason: v1alpha1.ReasonProvisioning, Message: health.Problem}, client.IgnoreNotFound(err)
	}
}

func volumeAdvice(claim *corev1.PersistentVolumeClaim) string {
	if class := claim.Spec.StorageClassName; class != nil && *class != "" {
		return "check that StorageClass " + *class + " exists and can provide one"
	}
	return "mark a StorageClass as the cluster's default"
}
