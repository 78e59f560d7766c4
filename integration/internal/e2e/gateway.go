package e2e

import (
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// GatewayValues turn on the gateway, under a domain that the sandbox's DNS leads to the management node.
var GatewayValues = []string{"gateway.enabled=true", "gateway.domain=fleet.test", "gateway.service.type=NodePort"}

// AtGateway puts a tenant behind the gateway.
func AtGateway(spec *v1alpha1.TenantClusterSpec) { spec.Endpoint.Type = v1alpha1.EndpointGateway }

// SleepAfter puts a tenant behind the gateway, and lets it sleep.
func SleepAfter(idle time.Duration) func(*v1alpha1.TenantClusterSpec) {
	return func(spec *v1alpha1.TenantClusterSpec) {
		AtGateway(spec)
		spec.Sleep.After = &metav1.Duration{Duration: idle}
	}
}

// AwaitAsleep waits until the tenant sleeps, and has no pod of any kind.
func (c *Tenant) AwaitAsleep(t testing.TB) {
	t.Helper()
	c.SkipPast()
	c.AwaitPhase(t, v1alpha1.TenantSleeping, "Ready=False/Sleeping")
	c.AwaitNoPods(t)
}

// AwaitNoPods also waits for those that are being deleted.
func (c *Tenant) AwaitNoPods(t testing.TB) {
	t.Helper()
	Eventually(t, "the pods of "+c.Name+" to go", func() error {
		var pods corev1.PodList
		return errors.Join(Management.List(t.Context(), &pods, client.InNamespace(c.Namespace), c.Labels()), Same(0, len(pods.Items)))
	})
}
