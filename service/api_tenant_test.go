//go:build apiserver

package service

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/owned"
)

// platform is a namespace for tenants, and an external DataStore on a real etcd.
type platform struct {
	*member
	namespace string
	store     *v1alpha1.DataStore
}

func newPlatform(t *testing.T) platform {
	t.Helper()
	m, _ := startStore(t)
	store, secret := m.objects(m.keys)
	p := platform{member: m, namespace: newNamespace(t), store: store}
	must(t, admin.Create(t.Context(), secret))
	must(t, admin.Create(t.Context(), store))
	return p
}

// addTenant asks for two replicas, so that every kind of object is made.
func (p platform) addTenant(t *testing.T, name string) *v1alpha1.TenantCluster {
	t.Helper()
	tenant := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: name}}
	tenant.Spec.Version, tenant.Spec.ControlPlane.Replicas = "v1.34.3", new(int32(2))
	must(t, admin.Create(t.Context(), tenant))
	return tenant
}

// made lists Berth's objects for the platform's tenants, as "Kind name".
func (p platform) made(t *testing.T) (names []string) {
	t.Helper()
	for _, kind := range [][2]string{{"v1", "Secret"}, {"v1", "Service"}, {"apps/v1", "Deployment"}, {"policy/v1", "PodDisruptionBudget"},
		{"networking.k8s.io/v1", "NetworkPolicy"}} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": kind[0], "kind": kind[1] + "List"}}
		must(t, admin.List(t.Context(), list, client.MatchingLabels{owned.ManagedByLabel: owned.Manager}))
		for _, item := range list.Items {
			if item.GetNamespace() == p.namespace || item.GetNamespace() == home && item.GetLabels()[v1alpha1.TenantIDLabel] != "" {
				names = append(names, kind[1]+" "+item.GetName())
			}
		}
	}
	slices.Sort(names)
	return names
}

// shows reloads object, and returns nil if its condition, as "Status Reason: message", starts with want.
func shows(t *testing.T, object chain.Object, conditionType, want string) error {
	must(t, reload(t, object))
	got := meta.FindStatusCondition(object.GetConditions(), conditionType)
	if got == nil || !strings.HasPrefix(fmt.Sprintf("%s %s: %s", got.Status, got.Reason, got.Message), want) {
		return fmt.Errorf("%s of %s is not %q: %+v", conditionType, object.GetName(), want, object.GetConditions())
	}
	return nil
}

// awaitsPods returns nil once a tenant has come as far as it can without a kubelet.
func awaitsPods(t *testing.T, tenant *v1alpha1.TenantCluster) error {
	if err := shows(t, tenant, v1alpha1.ConditionReady, "False Provisioning: 3 of"); err != nil {
		return err
	}
	if tenant.Status.KubeconfigSecretName == "" {
		return fmt.Errorf("%s has no kubeconfig", tenant.Name)
	}
	return nil
}

func gone(t *testing.T, object client.Object) error {
	if err := reload(t, object); !apierrors.IsNotFound(err) {
		must(t, err)
		return fmt.Errorf("still there: %+v", object)
	}
	return nil
}
