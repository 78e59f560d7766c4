//go:build e2e

package bench_test

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// measureClaims alternates the floor with a claim on a full pool, which starts the next tenant while the claim is measured.
func measureClaims(b *testing.B, r *report) {
	namespace := e2e.Namespace(b, "claims")
	e2e.AllowPodWorkers(b, namespace)
	// With a team, a claim also waits for its Role.
	e2e.Kubectl(b, "create", "rolebinding", "team", "-n", namespace, "--clusterrole", v1alpha1.TeamRole, "--group", "team")
	seed := e2e.Create(b, namespace, "seed").AwaitReady(b)
	kubeconfig := func(args ...string) *rest.Config {
		config, err := clientcmd.RESTConfigFromKubeConfig([]byte(e2e.Berth(b, append(args, "-n", namespace)...)))
		e2e.Must(b, err)
		return config
	}
	var floors, grants, revocations []float64
	claim := func(pool, nodePools string, use func(*rest.Config)) (samples []float64) {
		e2e.Apply(b, "{apiVersion: berth.dev/v1alpha1, kind: TenantTemplate, metadata: {name: %s}, spec: {tenant: {version: %s}, nodePools: [%s]}}",
			pool, newest, nodePools)
		e2e.Apply(b, "{apiVersion: berth.dev/v1alpha1, kind: TenantPool, metadata: {name: %s, namespace: %s}, spec: {templateName: %[1]s}}", pool, namespace)
		for i := range rounds {
			e2e.Kubectl(b, "wait", "tenantpool", pool, "-n", namespace, "--for=jsonpath={.status.ready}=1", "--timeout=2m")
			floors = append(floors, measureFloor(b, seed, fmt.Sprint(pool, "-", i)))
			samples = append(samples, 1000*timed(func() { use(kubeconfig("claim", pool)) }))
			e2e.Kubectl(b, "delete", "tenantclaims", "--all", "-n", namespace)
		}
		e2e.Kubectl(b, "delete", "tenantpool", pool, "-n", namespace)
		e2e.Eventually(b, "the pool's tenants to go", func() error {
			return e2e.Same("", e2e.Kubectl(b, "get", "tc", "-n", namespace, "-l", v1alpha1.TenantPoolLabel, "-o", "name"))
		})
		return samples
	}
	writes := claim("bare", "", func(config *rest.Config) { e2e.Must(b, e2e.Write(b, config, "first", "write")) })
	pods := claim("workers", "{name: default, pods: {}}", func(config *rest.Config) { runPod(b, config) })

	for range rounds {
		var holder *kubernetes.Clientset
		grants = append(grants, timed(func() {
			holder = e2e.Client(b, kubeconfig("access", "grant", "seed", "--user", "ann", "--role", "view"))
		}))
		list := func() error {
			_, err := holder.CoreV1().Namespaces().List(b.Context(), metav1.ListOptions{})
			return err
		}
		e2e.Must(b, list())
		revocations = append(revocations, timed(func() {
			e2e.Must(b, e2e.Management.DeleteAllOf(b.Context(), &v1alpha1.TenantAccess{}, client.InNamespace(namespace)))
			e2e.Eventually(b, "the refusal", func() error { return e2e.Same(true, apierrors.IsUnauthorized(list())) })
		}))
		e2e.Kubectl(b, "delete", "tenantaccesses", "--all", "-n", namespace)
	}
	seed.Delete(b)
	for i := range floors {
		floors[i] *= 1000
	}
	floor := measured("Floor: a bare API server pod", "ms", floors...)
	r.add(floor, measured("berth claim, until a first write", "ms", writes...).against(floor).atMost(0.2),
		measured("berth claim, until a pod runs", "ms", pods...).against(floor).atMost(1),
		measured("berth access grant", "s", grants...), measured("Deleting a TenantAccess, until its holder is refused", "s", revocations...).atMost(10))
}
