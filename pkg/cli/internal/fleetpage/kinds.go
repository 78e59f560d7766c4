package fleetpage

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/pkg/cli/internal/kube"
)

const tenantsSection = "tenants"

// kinds are those that the page shows, the tenants first. The chart's rbac-dashboard.yaml names them too.
var kinds = []kind{
	{section: tenantsSection, id: kube.TenantKind, namespaced: true, read: reader(viewTenant)},
	{section: "pools", id: kube.TenantPoolKind, namespaced: true, read: reader(viewPool)},
	{section: "deleted", id: kube.DeletedKind, namespaced: true, read: reader(viewDeleted)},
	{section: "stores", id: kube.StoreKind, read: reader(viewStore)},
	{section: "rollouts", id: kube.RolloutKind, read: reader(viewRollout)},
}

type kind struct {
	section    string
	id         schema.GroupVersionKind
	namespaced bool
	read       func(*unstructured.Unstructured) render
}

func (k kind) plural() string { return k.id.Kind + "s" }

func (k kind) resource() string { return strings.ToLower(k.plural()) }

func (k kind) forbidden() string {
	return "You may not list and watch " + k.plural() + ", so none is shown."
}

// render gives an object's view at a time.
type render func(now time.Time) json.RawMessage

// reader keeps an object that does not decode on the page, with the cause as its one condition.
func reader[T any, P interface {
	*T
	metav1.Object
	SetConditions([]metav1.Condition)
}, V any](view func(P, time.Time) V) func(*unstructured.Unstructured) render {
	return func(raw *unstructured.Unstructured) render {
		decoded, err := kube.Decode[T](raw)
		object := P(decoded)
		if err != nil {
			object = new(T)
			object.SetNamespace(raw.GetNamespace())
			object.SetName(raw.GetName())
			object.SetConditions([]metav1.Condition{{Type: "Stalled", Status: metav1.ConditionTrue, Reason: "Unreadable", Message: err.Error()}})
		}
		object.SetManagedFields(nil)
		return func(now time.Time) json.RawMessage {
			text, _ := json.Marshal(view(object, now)) // Texts, times and whole numbers cannot fail.
			return text
		}
	}
}
