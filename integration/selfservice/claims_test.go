//go:build e2e

package selfservice_test

import (
	"errors"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestClaimsRace has real tenants. The API server's tests have fifty claims race for stand-ins.
func TestClaimsRace(t *testing.T) {
	const count = 5
	namespace := e2e.Namespace(t, "raced")
	applyTemplate(t, "raced", "")
	e2e.Apply(t, "{apiVersion: berth.dev/v1alpha1, kind: TenantPool, metadata: {name: ci, namespace: %s}, spec: {templateName: raced, size: 2, maxSize: %d}}",
		namespace, count)
	pool := &v1alpha1.TenantPool{ObjectMeta: e2e.Named(namespace, "ci")}
	await(t, pool, "Ready=True/Available")
	changes, err := e2e.Management.Watch(t.Context(), &v1alpha1.TenantClusterList{}, client.InNamespace(namespace), client.HasLabels{v1alpha1.TenantClaimLabel})
	e2e.Must(t, err)
	defer changes.Stop()

	var group sync.WaitGroup
	kubeconfigs, errs := make([]string, count), make([]error, count)
	for i := range count {
		group.Go(func() { kubeconfigs[i], errs[i] = e2e.Run(t, "berth", "claim", "ci", "-n", namespace, "--timeout=4m") })
	}
	t.Log("the operator is killed at the instant that it binds the first tenant, and again at the fourth")
	for bound := 0; bound < 4; {
		select {
		case change := <-changes.ResultChan():
			if change.Type != watch.Added {
				continue
			} else if bound++; bound == 1 || bound == 4 {
				e2e.Must(t, e2e.Sandbox.Management().Signal(t.Context(), e2e.System, e2e.OperatorPods(t)[0].Name, "operator", syscall.SIGKILL))
			}
		case <-time.After(2 * time.Minute):
			t.Fatalf("only %d tenants were bound", bound)
		}
	}
	group.Wait()
	e2e.Must(t, errors.Join(errors.Join(errs...), e2e.Same(2, e2e.Restarts(e2e.OperatorPods(t)))))
	for _, kubeconfig := range kubeconfigs {
		// The name would be taken in a tenant that another claim has too.
		e2e.Must(t, e2e.Write(t, configOf(t, kubeconfig), "first", "here"))
	}
	ids := strings.Fields(e2e.Kubectl(t, "get", "tc", "-n", namespace, "-o", "jsonpath={..status.id}"))
	e2e.Must(t, e2e.Same(count, len(ids)))

	e2e.Kubectl(t, "delete", "tenantpools,tenantclaims", "--all", "-n", namespace)
	e2e.Must(t, e2e.Same("", e2e.Kubectl(t, "get", "tenantclusters,deletedtenants", "-n", namespace, "-o", "name")))
	for _, id := range ids {
		e2e.Must(t, e2e.Same(e2e.Traces{}, e2e.DialStore(t, "default").Traces(t, id)))
	}
}
