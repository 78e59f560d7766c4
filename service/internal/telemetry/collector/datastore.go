package collector

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

var (
	storeCondition = describe("berth_datastore_condition", "The present state of one of the store's conditions. Always 1.",
		"datastore", "condition", "status", "reason")
	storeTenants = describe("berth_datastore_tenants", "The tenants that are placed on the store.", "datastore")
	storeSize    = describe("berth_datastore_size_bytes", "The size of the largest member's database file.", "datastore")
	storeUsed    = describe("berth_datastore_used_bytes", "How much of that file holds data and its history.", "datastore")
	storeLimit   = describe("berth_datastore_limit_bytes", "The size at which etcd refuses writes.", "datastore")
)

func collectStore(metrics *collection, store *v1alpha1.DataStore) {
	out, status := series{metrics, []string{store.Name}}, &store.Status
	out.conditions(storeCondition, status.Conditions)

	// The status keeps the last measurements while none is taken.
	if len(status.Conditions) == 0 || paused(status.Conditions) {
		return
	}
	out.gauge(storeTenants, float64(status.Tenants))
	if !meta.IsStatusConditionPresentAndEqual(status.Conditions, v1alpha1.ConditionSpaceAvailable, metav1.ConditionUnknown) {
		out.bytes(storeSize, status.Size)
		out.bytes(storeUsed, status.SizeInUse)
		out.bytes(storeLimit, status.Limit)
	}
}
