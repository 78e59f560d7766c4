package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const podSecurityLabel = "pod-security.kubernetes.io/enforce"

// Named is an object's namespace and name.
func Named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// Namespace makes a namespace that admits only restricted pods, and deletes it after the test.
func Namespace(t testing.TB, name string) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{podSecurityLabel: "restricted"}}}
	Must(t, Management.Create(t.Context(), namespace))
	t.Cleanup(func() {
		if t.Failed() {
			for _, kind := range []string{"tenantclusters", "pods"} {
				out, err := Sandbox.Kubectl(context.Background(), "", "get", kind, "-n", name, "-o", "wide")
				t.Logf("%s (%v):\n%s", kind, err, out)
			}
		}
		if err := errors.Join(purgeOnDeletion(name), client.IgnoreNotFound(Management.Delete(context.Background(), namespace))); err != nil {
			t.Error(err)
		}
	})
	return name
}

// purgeOnDeletion keeps the tenants that a test leaves from taking room in their stores for the grace period.
func purgeOnDeletion(namespace string) error {
	var tenants v1alpha1.TenantClusterList
	err := Management.List(context.Background(), &tenants, client.InNamespace(namespace))
	for _, tenant := range tenants.Items {
		if tenantstate.Asked(&tenant).DeletionPolicy == v1alpha1.DeletionPolicyDelete && len(tenant.OwnerReferences) == 0 {
			purge := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"deletionPolicy": "Purge"}}`))
			err = errors.Join(err, client.IgnoreNotFound(Management.Patch(context.Background(), &tenant, purge)))
		}
	}
	return err
}

// Get reads an object of the management cluster into object, and returns it.
func Get[T client.Object](t testing.TB, object T) T {
	t.Helper()
	Must(t, Management.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

// Patch applies a JSON merge patch to an object of the management cluster.
func Patch(t testing.TB, object client.Object, format string, args ...any) {
	t.Helper()
	Must(t, Management.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))))
}

// AwaitGone waits until an object of the management cluster no longer exists.
func AwaitGone(t testing.TB, object client.Object) {
	t.Helper()
	Eventually(t, object.GetName()+" to go", func() error {
		err := Management.Get(context.Background(), client.ObjectKeyFromObject(object), object)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(errors.New("it still exists"), err)
	})
}

// Kubectl runs kubectl against the management cluster, and returns its output.
func Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := Sandbox.Kubectl(t.Context(), "", args...)
	Must(t, err)
	return out
}

// Run runs berth, kubectl or helm. It returns stdout, and an error that holds stderr.
func Run(t testing.TB, tool string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	command := Sandbox.Command(t.Context(), Sandbox.Tool(tool), args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w: %s", tool, strings.Join(args, " "), err, &stderr)
	}
	return stdout.String(), nil
}

// Berth runs a command that must succeed, and returns its stdout.
func Berth(t testing.TB, args ...string) string {
	t.Helper()
	out, err := Run(t, "berth", args...)
	Must(t, err)
	return out
}

// Pods lists the pods of a namespace that have labels and are not being deleted.
func Pods(t testing.TB, namespace string, labels client.MatchingLabels) []corev1.Pod {
	t.Helper()
	var list corev1.PodList
	Must(t, Management.List(t.Context(), &list, client.InNamespace(namespace), labels))
	var pods []corev1.Pod
	for i := range list.Items {
		if list.Items[i].DeletionTimestamp == nil {
			pods = append(pods, list.Items[i])
		}
	}
	return pods
}

// OperatorPods lists the operator's pods.
func OperatorPods(t testing.TB) []corev1.Pod {
	t.Helper()
	return Pods(t, System, client.MatchingLabels{"app.kubernetes.io/component": "operator"})
}

// Restarts counts the restarts of all containers in pods.
func Restarts(pods []corev1.Pod) (count int32) {
	for i := range pods {
		for _, container := range pods[i].Status.ContainerStatuses {
			count += container.RestartCount
		}
	}
	return count
}

// Allow lets the tenants of a namespace run sidecars of some images, until the test ends.
func Allow(t testing.TB, namespace string, images ...string) *v1alpha1.TenantPolicy {
	t.Helper()
	policy := &v1alpha1.TenantPolicy{ObjectMeta: Named("", namespace), Spec: v1alpha1.TenantPolicySpec{
		NamespaceSelector:    &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		AllowedSidecarImages: images,
	}}
	Must(t, Management.Create(t.Context(), policy))
	t.Cleanup(func() { Must(t, Management.Delete(context.Background(), policy)) })
	return policy
}

// Apply applies YAML in the management cluster.
func Apply(t testing.TB, format string, args ...any) {
	t.Helper()
	_, err := Sandbox.Kubectl(t.Context(), "---\n"+fmt.Sprintf(format, args...), "apply", "--server-side", "--filename=-")
	Must(t, err)
}

// ApplyCRDs applies the CRDs of a file or folder in the management cluster, and waits until they are served.
func ApplyCRDs(t testing.TB, path string) {
	t.Helper()
	Kubectl(t, "apply", "--server-side", "--filename", path)
	Kubectl(t, "wait", "--for=condition=Established", "--filename", path)
}

// AllowPodWorkers lets the pools of a namespace have privileged pods as nodes, until the test ends.
func AllowPodWorkers(t testing.TB, namespace string) *v1alpha1.TenantPolicy {
	t.Helper()
	Kubectl(t, "label", "--overwrite", "namespace", namespace, podSecurityLabel+"=privileged")
	policy := Allow(t, namespace)
	Patch(t, policy, `{"spec": {"allowPrivilegedWorkers": true}}`)
	return policy
}
