//go:build e2e

package recovery_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestQuota(t *testing.T) {
	namespace := e2e.Namespace(t, "quota-"+rand.String(5))
	filler := e2e.Create(t, namespace, "filler", onStore("default"), func(s *spec) { s.DataStore.Quota = new(resource.MustParse("10Mi")) })
	neighbour := e2e.Create(t, namespace, "neighbour", onStore("default"))
	cluster, next := filler.Enter(t), neighbour.AwaitReady(t).Config(t)
	neighbourWrites := func() { e2e.Must(t, e2e.Write(t, next, rand.String(8), "goes on")) }

	configMaps := cluster.API.CoreV1().ConfigMaps("default")
	sized := func(name string, i, kibibytes int) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: e2e.Named("", fmt.Sprint(name, i)), BinaryData: map[string][]byte{"a": make([]byte, kibibytes<<10)}}
	}
	create := func(name string, count, kibibytes int) {
		for i := range count {
			_, err := configMaps.Create(t.Context(), sized(name, i, kibibytes), metav1.CreateOptions{})
			e2e.Must(t, err)
		}
	}
	grow := func(i, kibibytes int) error {
		_, err := configMaps.Update(t.Context(), sized("small", i, kibibytes), metav1.UpdateOptions{})
		return err
	}
	t.Log("the warning")
	create("small", 10, 0)
	create("large", 9, 940)
	filler.AwaitPhase(t, v1alpha1.TenantReady, "WithinQuota=True/QuotaNearlyUsed")
	filler.Await(t, "counted", func(s *v1alpha1.TenantCluster) error { return e2e.Same("9Mi", s.Status.Usage.Used.String()) })
	e2e.Eventually(t, "the event", func() error { return e2e.Same(true, slices.Contains(filler.Events(t), "Warning QuotaNearlyUsed")) })

	t.Log("past the quota")
	e2e.Must(t, e2e.Refused(errors.Join(grow(0, 1000), grow(1, 900)), "storage quota of 10Mi"))
	filler.AwaitPhase(t, v1alpha1.TenantDegraded, "WithinQuota=False/QuotaExceeded")
	leases := cluster.API.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	lease, err := leases.Create(t.Context(), &coordinationv1.Lease{ObjectMeta: e2e.Named("", "node")}, metav1.CreateOptions{})
	e2e.Must(t, err)
	lease.Spec.RenewTime = new(metav1.NowMicro())
	_, err = leases.Update(t.Context(), lease, metav1.UpdateOptions{})
	e2e.Must(t, err)
	neighbourWrites()

	t.Log("a deletion cures it")
	e2e.Must(t, configMaps.Delete(t.Context(), "large0", metav1.DeleteOptions{}))
	filler.AwaitPhase(t, v1alpha1.TenantReady, "WithinQuota=True/QuotaNearlyUsed")
	e2e.Must(t, grow(1, 900))

	t.Log("the quota is raised")
	filler.Edit(t, `{"dataStore": {"quota": "64Mi"}}`)
	filler.AwaitPhase(t, v1alpha1.TenantReady, "WithinQuota=True/Available")
	create("more", 3, 940)
	e2e.Must(t, e2e.Same([]v1alpha1.TenantPhase{v1alpha1.TenantProvisioning, v1alpha1.TenantReady}, neighbour.Phases()))

	t.Run("hibernation", func(t *testing.T) {
		e2e.Must(t, e2e.Write(t, next, "before", "kept"))
		address := neighbour.Status.Endpoint
		neighbour.Berth(t, "hibernate")
		pods := []string{"get", "pods", "-n", namespace, "-o", "name", "-l", v1alpha1.TenantIDLabel + "=" + neighbour.Status.ID}
		e2e.Must(t, e2e.Same("", e2e.Kubectl(t, append(pods, "--field-selector=status.phase=Running")...)))
		e2e.Eventually(t, "the stopped pods to go", func() error { return e2e.Same("", e2e.Kubectl(t, pods...)) })
		neighbour.Berth(t, "wake")
		e2e.Must(t, e2e.Holds(t, next, "before", "kept"))
		e2e.Must(t, e2e.Same(address, e2e.Get(t, neighbour.DeepCopy()).Status.Endpoint))
		neighbour.AwaitEvents(t, "Normal Provisioned", "Normal Hibernated", "Normal Provisioned")
		neighbour.Berth(t, "hibernate", "--wait=false")
		neighbour.AwaitPhase(t, v1alpha1.TenantHibernated, "Ready=False/Hibernated")
		neighbour.Delete(t)
	})
}
