//go:build e2e

package recovery_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// tenantAndStoreRuns tells each run of each container apart, and each Deployment and StatefulSet that could start another.
func tenantAndStoreRuns(t *testing.T, tenant *e2e.Tenant) (runs []string) {
	t.Helper()
	store := e2e.AwaitStore(t, tenant.Status.DataStore.Name, "Reconciling=False/Reconciled")
	for _, selector := range []string{v1alpha1.TenantIDLabel + "=" + tenant.Status.ID, v1alpha1.DataStoreIDLabel + "=" + store.Status.ID} {
		found := e2e.Kubectl(t, "get", "pods,deployments,statefulsets", "-A", "-l", selector, "-o",
			`jsonpath={range .items[*]}{.kind} {.metadata.uid} {.metadata.generation} {.status.containerStatuses[*].containerID}{"\n"}{end}`)
		e2e.Must(t, e2e.Mentions(found, "containerd://"))
		runs = append(runs, found)
	}
	return runs
}

func TestUninstall(t *testing.T) {
	namespace := e2e.Namespace(t, "uninstall-"+rand.String(5))
	tenant := e2e.Create(t, namespace, "blue", onStore("default"))
	tenant.AwaitSettled(t)
	config := tenant.Config(t)
	e2e.Must(t, e2e.Write(t, config, "before", "the uninstall"))
	token, err := e2e.Client(t, config).CoreV1().ServiceAccounts("default").
		CreateToken(t.Context(), "default", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	e2e.Must(t, err)
	runs, kubeconfig := tenantAndStoreRuns(t, tenant), string(tenant.Kubeconfig(t))

	t.Log("Berth is uninstalled")
	values, err := e2e.Run(t, "helm", "get", "values", "berth", "--namespace", e2e.System, "--output=yaml")
	file := filepath.Join(t.TempDir(), "values.yaml")
	e2e.Must(t, errors.Join(err, os.WriteFile(file, []byte(values), 0o600)))
	t.Cleanup(func() {
		if t.Failed() {
			e2e.Must(t, e2e.UpgradeChart("--values", file))
		}
	})
	operator := &e2e.OperatorPods(t)[0]
	_, err = e2e.Run(t, "helm", "uninstall", "berth", "--namespace", e2e.System, "--wait")
	e2e.Must(t, err)
	e2e.AwaitGone(t, operator)
	e2e.Must(t, e2e.Write(t, config, "without", "an operator"))
	_, err = e2e.Client(t, config).CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: e2e.Named("", "later")}, metav1.CreateOptions{})
	e2e.Must(t, err)
	e2e.Eventually(t, "the tenant's controllers to work", func() error {
		_, err := e2e.Client(t, config).CoreV1().ServiceAccounts("later").Get(t.Context(), "default", metav1.GetOptions{})
		return err
	})

	t.Log("a new install takes the tenant up")
	tenant.Edit(t, `{"deletionPolicy": "Retain"}`)
	e2e.Must(t, e2e.UpgradeChart("--values", file))
	tenant.AwaitSettled(t)
	tenant.Reconcile(t, 3)
	e2e.Must(t, errors.Join(
		e2e.Same(runs, tenantAndStoreRuns(t, tenant)),
		e2e.Same(true, kubeconfig == string(tenant.Kubeconfig(t))),
		tenant.AlwaysServed(tenant.Generation)))

	t.Log("its namespace is deleted, and the admin hands it to the next one")
	lost := &corev1.Namespace{ObjectMeta: e2e.Named("", namespace)}
	e2e.Must(t, e2e.Management.Delete(t.Context(), lost))
	e2e.AwaitGone(t, lost)
	again := e2e.Create(t, e2e.Namespace(t, namespace), "blue", onStore("default"))
	again.AwaitCondition(t, "CertificatesReady=False/OtherNamespace", "berth undelete blue")
	e2e.Berth(t, "undelete", "blue", "-n", namespace)
	again.AwaitReady(t)
	e2e.Must(t, e2e.Same(tenant.Status.ID, again.Status.ID))
	e2e.Must(t, errors.Join(
		e2e.Holds(t, config, "before", "the uninstall"),
		e2e.Holds(t, config, "without", "an operator"),
		e2e.Write(t, config, "after", "its return")))
	account := rest.AnonymousClientConfig(config)
	account.BearerToken = token.Status.Token
	review, err := e2e.Client(t, account).AuthenticationV1().SelfSubjectReviews().
		Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	e2e.Must(t, err)
	e2e.Must(t, e2e.Same("system:serviceaccount:default:default", review.Status.UserInfo.Username))

	again.Delete(t)
	var keys corev1.SecretList
	e2e.Must(t, errors.Join(e2e.Management.List(t.Context(), &keys, client.InNamespace(e2e.System), again.Labels()), e2e.Same(0, len(keys.Items))))
}
