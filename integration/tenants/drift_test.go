//go:build e2e

package tenants_test

import (
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func drift(t *testing.T, tenant *e2e.Tenant) {
	address, kubeconfig, pod := tenant.Status.Endpoint, string(tenant.Kubeconfig(t)), tenant.Pods(t)[0].UID
	service := tenant.Service(t)
	deployment := e2e.Get(t, &appsv1.Deployment{ObjectMeta: e2e.Named(tenant.Namespace, service.Name)})
	secret := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Status.KubeconfigSecretName)})
	files := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(tenant.Namespace, service.Name+"-pki")})

	for _, c := range []struct {
		object client.Object
		patch  string // Empty deletes the object.
	}{
		{secret, `{"data": {"value": "bm8=", "more": "bm8="}}`},
		{secret, `{"metadata": {"labels": null}, "data": {"value": null}}`},
		{secret, ""},
		{files, ""},
		{deployment, `{"spec": {"paused": true, "minReadySeconds": 99}}`},
		{service, `{"spec": {"selector": {"no": "pod"}}}`},
		// Without a version, the API server may try the patch on a cached Service first, and then find the port taken by that try.
		{service, `{"metadata": {"resourceVersion": "LIVE"}, "spec": {"ports": [{"name": "https", "port": 6443, "nodePort": 30001}]}}`},
		{service, `{"spec": {"type": "ClusterIP"}}`},
		{service, ""},
	} {
		start := time.Now()
		if c.patch == "" {
			e2e.Must(t, e2e.Management.Delete(t.Context(), c.object))
		} else {
			live := e2e.Get(t, c.object.DeepCopyObject().(client.Object))
			e2e.Patch(t, live, "%s", strings.ReplaceAll(c.patch, "LIVE", live.GetResourceVersion()))
		}
		e2e.Eventually(t, fmt.Sprintf("%T to be put back after %q", c.object, c.patch), func() error {
			live := reflect.New(reflect.TypeOf(c.object).Elem()).Interface().(client.Object)
			if err := e2e.Management.Get(t.Context(), client.ObjectKeyFromObject(c.object), live); err != nil {
				return err
			}
			return e2e.Same(content(c.object), content(live))
		})
		t.Logf("%T was put back in %s", c.object, time.Since(start).Round(time.Millisecond))
	}

	e2e.Must(t, e2e.Same(pod, tenant.Pods(t)[0].UID))

	// A pass that is under way could put the Deployment back before any has seen it missing.
	var seen atomic.Bool
	e2e.Gate(t, func(write e2e.OperatorWrite) bool {
		return seen.Load() || !strings.HasPrefix(write.What, "CREATE deployments")
	})
	e2e.Must(t, e2e.Management.Delete(t.Context(), deployment))
	tenant.AwaitPhase(t, v1alpha1.TenantDegraded, "Degraded=True/DeploymentMissing")
	seen.Store(true)
	e2e.Eventually(t, "a new pod", func() error {
		pods := tenant.Pods(t)
		return e2e.Same(true, len(pods) == 1 && pods[0].UID != pod)
	})
	tenant.SkipPast()
	tenant.AwaitSettled(t)
	e2e.Must(t, e2e.Same(address, tenant.Status.Endpoint))
	e2e.Must(t, e2e.Same(true, kubeconfig == string(tenant.Kubeconfig(t))))
	e2e.Must(t, e2e.Holds(t, tenant.Config(t), "first", "kept"))
}

func content(object client.Object) []any {
	switch o := object.(type) {
	case *corev1.Secret:
		return []any{o.Labels, o.Data}
	case *corev1.Service:
		return []any{o.Labels, o.Spec}
	default:
		return []any{o.GetLabels(), o.(*appsv1.Deployment).Spec}
	}
}
