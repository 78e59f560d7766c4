package scope

import (
	"context"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	"berth.dev/berth/service/internal/kube/podspec"
)

// checkResources finds defaults with which no pod can be made.
func checkResources(defaults v1alpha1.ComponentResources) error {
	for i, given := range []*corev1.ResourceRequirements{defaults.APIServer, defaults.ControllerManager, defaults.Scheduler} {
		if err := podspec.CheckResources(given); err != nil {
			return chain.Invalid(v1alpha1.ReasonValidationFailed, "spec.defaults.resources.%s: %w", []string{"apiServer", "controllerManager", "scheduler"}[i], err)
		}
	}
	return nil
}

func (r *Resource) checkPriorityClass(ctx context.Context, cc *controllercontext.Context) error {
	name := strings.ToLower(strings.TrimSpace(cc.Object.Spec.Defaults.PriorityClassName))
	if name == "" {
		return nil
	}
	cc.RequeueAfter(time.Minute)
	err := r.config.Live.Get(ctx, client.ObjectKey{Name: name}, &schedulingv1.PriorityClass{})
	if apierrors.IsNotFound(err) {
		return chain.Invalid(v1alpha1.ReasonValidationFailed,
			"spec.defaults.priorityClassName: there is no PriorityClass %s, so new tenants get no pods; correct the name, or create it", name)
	}
	return microerror.Mask(err)
}
