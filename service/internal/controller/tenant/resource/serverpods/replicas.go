package serverpods

import (
	"context"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

// holdReplicas puts off a scale-down while unfinished changes have left three templates or more in use. Kubernetes would
// spread it over their ReplicaSets with no regard to readiness, and take the odd pod from the oldest, which is the one that serves.
func (r *Resource) holdReplicas(ctx context.Context, cc *controllercontext.Context, desired *appsv1.Deployment) error {
	templates := sets.New[string]()
	for _, pod := range cc.Workload.Pods {
		if !pod.Leaving {
			templates.Insert(pod.Template)
		}
	}
	if len(templates) < 2 || len(cc.Workload.Ready()) == 0 {
		return nil
	}
	live := &appsv1.Deployment{ObjectMeta: key.Object(cc.Object)}
	if found, err := r.config.Objects.Find(ctx, live); !found || live.Spec.Replicas == nil {
		return err
	}
	// The latest template has no pod if a quota refuses it.
	if len(templates.Insert(live.Spec.Template.Annotations[key.TemplateAnnotation])) > 2 {
		desired.Spec.Replicas = new(max(*desired.Spec.Replicas, *live.Spec.Replicas))
	}
	return nil
}

// stillStopping reports whether a wake has overtaken the stop before it. Pods that look ready are then about to be deleted.
func (r *Resource) stillStopping(ctx context.Context, cc *controllercontext.Context) (bool, error) {
	if !key.WasStopped(cc.Object) || !cc.Workload.Exists || len(cc.Workload.Ready()) == 0 {
		return false, nil
	}
	// The cache may not show the stop yet.
	live := &appsv1.Deployment{ObjectMeta: key.Object(cc.Object)}
	if err := r.config.Objects.Live.Get(ctx, client.ObjectKeyFromObject(live), live); err != nil {
		return false, microerror.Mask(client.IgnoreNotFound(err))
	}
	return live.Spec.Replicas != nil && *live.Spec.Replicas == 0, nil
}
