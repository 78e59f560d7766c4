//go:build e2e

package selfservice_test

import (
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestAccess(t *testing.T) {
	tenant := e2e.Create(t, e2e.Namespace(t, "granted"), "blue", e2e.SleepAfter(10*time.Second)).AwaitReady(t)
	grant := func(args ...string) (*rest.Config, error) {
		out, err := e2e.Run(t, "berth", append([]string{"access", "grant", "blue", "-n", tenant.Namespace}, args...)...)
		if err != nil {
			return nil, err
		}
		return configOf(t, out), nil
	}
	shutOut := func(config *rest.Config) error {
		if err := canList(t, e2e.Client(t, config)); !apierrors.IsUnauthorized(err) {
			return fmt.Errorf("not refused: %v", err) //nolint:errorlint // err may be nil.
		}
		return nil
	}
	_, err := grant("--user", "ann", "--role", "veiw")
	e2e.Must(t, e2e.Refused(err, "no ClusterRole veiw"))

	t.Log("a sleeping tenant can be granted access to, and an admin of it cannot keep that")
	tenant.AwaitAsleep(t)
	eve, err := grant("--user", "eve", "--role", "cluster-admin", "--name", "eve")
	e2e.Must(t, err)
	_, err = e2e.Client(t, eve).RbacV1().ClusterRoleBindings().Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: e2e.Named("", "for-ever"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects: []rbacv1.Subject{{Kind: "User", Name: "eve"}},
	}, metav1.CreateOptions{})
	e2e.Must(t, err)
	tenant.SkipPast()
	tenant.AwaitAsleep(t)
	e2e.Berth(t, "access", "revoke", "eve", "-n", tenant.Namespace)
	e2e.Must(t, shutOut(eve))

	t.Log("the end of a ttl needs no operator")
	tenant.Edit(t, `{"sleep": null}`)
	brief, err := grant("--user", "bob", "--role", "view", "--ttl", "15s", "--name", "brief")
	e2e.Must(t, errors.Join(err, canList(t, e2e.Client(t, brief))))
	operator := func(signal syscall.Signal) {
		e2e.Must(t, e2e.Sandbox.Management().Signal(t.Context(), e2e.System, e2e.OperatorPods(t)[0].Name, "operator", signal))
	}
	func() {
		operator(syscall.SIGSTOP)
		defer operator(syscall.SIGCONT)
		e2e.EventuallyWithin(t, 30*time.Second, "the end", func() error { return shutOut(brief) })
	}()
	await(t, &v1alpha1.TenantAccess{ObjectMeta: e2e.Named(tenant.Namespace, "brief")}, "Ready=False/Expired")

	t.Log("revoking all kubeconfigs ends this one too, and puts another in its Secret")
	args := []string{"--user", "cat", "--role", "view"}
	old, err := grant(args...)
	e2e.Must(t, err)
	tenant.Berth(t, "revoke")
	fresh, err := grant(args...)
	e2e.Must(t, errors.Join(err, shutOut(old), canList(t, e2e.Client(t, fresh))))

	e2e.Kubectl(t, "delete", "tenantaccesses", "--all", "-n", tenant.Namespace)
	e2e.Eventually(t, "the bindings to go", func() error {
		bindings, err := e2e.Client(t, tenant.Config(t)).RbacV1().ClusterRoleBindings().List(t.Context(), metav1.ListOptions{LabelSelector: "berth.dev/set=access"})
		return errors.Join(err, e2e.Same(0, len(bindings.Items)))
	})
}
