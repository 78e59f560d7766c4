package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/storekey"
)

// EnsureCreated observes the pods even when it cannot apply their objects.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	// health says why a store cannot be opened. The pods go on with the credentials that they have.
	if store, err := r.config.Stores.Open(ctx, cc.Object); err == nil {
		cc.Report(r.apply(ctx, cc, store.Access()))
	}
	return r.observe(ctx, cc)
}

func (r *Resource) apply(ctx context.Context, cc *controllercontext.Context, access etcd.Access) error {
	store := cc.Object.Name
	objects, owner, name := r.config.Objects, storekey.Owner(store), r.named(store)
	ca, err := proxyca.Renew(ctx, objects, r.config.Namespace, cc.Now)
	if err != nil {
		return err
	}
	files, err := objects.EditSecret(ctx, owner, name, func(files map[string][]byte) error { return r.renewFiles(files, ca, access, cc.Now) })
	if err != nil {
		return err
	}
	// The policy comes first, so that no pod ever runs without it.
	if err := owned.Apply(ctx, objects, owner, r.networkPolicy(cc)); err != nil {
		return err
	}
	return errors.Join(
		owned.Apply(ctx, objects, owner, r.service(store)),
		owned.Apply(ctx, objects, owner, r.deployment(cc, access, files), podspec.KeepRestart),
		owned.Apply(ctx, objects, owner, podspec.DisruptionBudget(name, storekey.ProxySelector(store))),
	)
}

// observe fills cc.Proxy, and sets ProxyReady.
func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) error {
	var pods corev1.PodList
	err := r.config.Objects.Client.List(ctx, &pods, client.InNamespace(r.config.Namespace), client.MatchingLabels(storekey.ProxySelector(cc.Object.Name)))
	if err != nil {
		return microerror.Mask(err)
	}
	slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	ready, fault, delay := int32(0), "", ""
	for i := range pods.Items {
		pod := &pods.Items[i]
		switch health := podhealth.Of(pod); {
		case pod.DeletionTimestamp != nil || podhealth.Finished(pod):
		case health.Ready:
			ready++
		case health.Faulty:
			fault = cmp.Or(fault, health.Problem)
		default:
			delay = cmp.Or(delay, health.Problem)
		}
	}
	if fault != "" {
		cc.Proxy.Short = controlloop.Cause{Reason: v1alpha1.ReasonUnavailablePods, Message: controlloop.Sentence("a pod of the proxy fails: " + fault)}
	}
	if wanted := replicas(cc.Object); ready > 0 {
		cc.SetCondition(v1alpha1.ConditionProxyReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable,
			fmt.Sprintf("%d of %d pods of the proxy are ready.", min(ready, wanted), wanted))
		return nil
	}
	none := fmt.Sprintf("Deployment %s/%s has no pod; if that lasts, its events say why", r.config.Namespace, storekey.Proxy(cc.Object.Name))
	cc.Proxy.Down = controlloop.Cause{
		Reason: v1alpha1.ReasonProxyUnavailable, Message: controlloop.Sentence("no pod of the proxy is ready: " + cmp.Or(fault, delay, none)),
	}
	if last := cc.Condition(v1alpha1.ConditionProxyReady).Reason; fault == "" && (last == "" || last == v1alpha1.ReasonProvisioning) {
		cc.Proxy.Down.Reason = v1alpha1.ReasonProvisioning
	}
	cc.SetCondition(v1alpha1.ConditionProxyReady, metav1.ConditionFalse, cc.Proxy.Down.Reason, cc.Proxy.Down.Message)
	return nil
}
