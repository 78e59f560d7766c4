package kubeconfig

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/owned"
)

const refreshAnnotation = "berth.dev/revocation"

// refreshMounts makes a revocation hold in pods that have yet to be replaced. An API server reads its
// client CAs again when their file changes, and a kubelet updates that file at once only if the pod changes.
func (r *Resource) refreshMounts(ctx context.Context, cc *controllercontext.Context) error {
	state := cc.Record.Rotation.Kubeconfigs
	if state.Stage == "" || state.Since == nil || cc.FilesDigest == "" {
		return nil
	}
	wait := state.Since.Add(owned.SecondRefresh).Sub(cc.Now)
	mark := fmt.Sprintf("%d-2", state.Target)
	if wait > 0 {
		mark = fmt.Sprintf("%d-1", state.Target)
		cc.RequeueAfter(wait)
	}
	var pods corev1.PodList
	if err := r.config.Objects.Client.List(ctx, &pods, client.InNamespace(cc.Object.Namespace), client.MatchingLabels(key.Selector(cc.Object))); err != nil {
		return microerror.Mask(err)
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.Annotations[refreshAnnotation] == mark || pod.CreationTimestamp.After(state.Since.Add(owned.SecondRefresh)) {
			continue
		}
		if err := r.config.Objects.RefreshMounts(ctx, pod, refreshAnnotation, mark); err != nil {
			return err
		}
	}
	return nil
}
