//go:build e2e

// Package selfservice_test has teams use templates, pools, claims and accesses.
package selfservice_test

import (
	"context"
	"errors"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/pkg/project"
)

const newest = project.DefaultKubernetesVersion

func TestMain(m *testing.M) {
	e2e.Suite{Values: append([]string{"costLabels[0]=team"}, e2e.GatewayValues...), Prepare: func(ctx context.Context, box *sandbox.Sandbox) error {
		if !e2e.Selected("TestSelfService") {
			return nil
		}
		return errors.Join(sandbox.PrepareNodes(ctx), box.LoadNodeImage(ctx, nodeimage.Pod, newest))
	}}.Main(m)
}

// applyTemplate makes or edits one.
func applyTemplate(t *testing.T, name, tenant string) {
	t.Helper()
	e2e.Apply(t, "{apiVersion: berth.dev/v1alpha1, kind: TenantTemplate, metadata: {name: %s}, spec: {tenant: {version: %s, %s}}}", name, newest, tenant)
}

// await waits for a condition of an object's present generation, as [e2e.HasCondition] takes it.
func await(t *testing.T, object chain.Object, want string, parts ...string) {
	t.Helper()
	e2e.EventuallyWithin(t, 90*time.Second, object.GetName()+" to be "+want, func() error {
		conditions := e2e.Get(t, object).GetConditions()
		current := tenantstate.Condition(object, v1alpha1.ConditionReady).ObservedGeneration
		return errors.Join(e2e.Same(object.GetGeneration(), current), e2e.HasCondition(conditions, want, parts...))
	})
}

func configOf(t *testing.T, kubeconfig string) *rest.Config {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	e2e.Must(t, err)
	return config
}

// canList lists a tenant's namespaces.
func canList(t *testing.T, api kubernetes.Interface) error {
	_, err := api.CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
	return err
}
