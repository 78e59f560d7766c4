package tenant

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/kube/foreign"
)

const (
	// needsIndex has what a tenant needs of others: each Secret or ConfigMap that it reads, as NAMESPACE/NAME, and perhaps freePort.
	needsIndex = "needs"
	freePort   = "a free node port"
	// portDelay lets the API server release a Service's port, and the cache show a refusal that came just before.
	portDelay = 2 * time.Second
)

// watchForeign starts a pass when an object changes that a tenant needs and Berth did not make.
func watchForeign(b *builder.Builder, tenants client.Reader, names *foreign.Names) {
	readers := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
		return lookUp(ctx, tenants, needsIndex, client.ObjectKeyFromObject(object).String())
	})
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	retryPorts := func(ctx context.Context, q queue) {
		time.AfterFunc(portDelay, func() {
			for _, request := range lookUp(context.WithoutCancel(ctx), tenants, needsIndex, freePort) {
				q.Add(request)
			}
		})
	}
	names.Watch(b, "Secret", readers)
	names.Watch(b, "ConfigMap", readers)
	names.Watch(b, "Service", handler.Funcs{
		UpdateFunc: func(ctx context.Context, _ event.UpdateEvent, q queue) { retryPorts(ctx, q) },
		DeleteFunc: func(ctx context.Context, _ event.DeleteEvent, q queue) { retryPorts(ctx, q) },
	})
}

// needs also covers the accepted spec, by which a tenant runs while its spec is refused.
func needs(t *v1alpha1.TenantCluster) (needed []string) {
	for _, spec := range []*v1alpha1.TenantClusterSpec{tenantstate.Asked(t), tenantstate.InForce(t)} {
		names := []string{spec.Certificates.CASecretName, spec.Certificates.ServiceAccountKeySecretName, spec.Audit.PolicyConfigMapName}
		if destination := spec.Backup.Destination; destination != nil {
			names = append(names, destination.EncryptionSecretName)
		}
		for _, source := range spec.Addons.Manifests {
			names = append(names, source.SecretName, source.ConfigMapName)
		}
		for _, source := range validation.Sources(&spec.ControlPlane) {
			names = append(names, source.SecretName, source.ConfigMapName)
		}
		for _, name := range names {
			if name = strings.ToLower(strings.TrimSpace(name)); name != "" {
				needed = append(needed, t.Namespace+"/"+name)
			}
		}
	}
	// A refused port may be that of either Service, and Stalled may name another fault first.
	if meta.IsStatusConditionTrue(t.Status.Conditions, v1alpha1.ConditionStalled) {
		needed = append(needed, freePort)
	}
	return needed
}
