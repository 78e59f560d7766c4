package etcd

import (
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// Unavailable returns a waiting error, in the store's own words, unless its
// status is Ready. Callers check it first, so that a store that is known to be
// down does not cost each of its tenants a deadline.
func Unavailable(store *v1alpha1.DataStore) error {
	switch ready := meta.FindStatusCondition(store.Status.Conditions, v1alpha1.ConditionReady); {
	case ready == nil || ready.Reason == v1alpha1.ReasonProvisioning:
		return chain.Waiting(v1alpha1.ReasonProvisioning, "DataStore %s is starting", store.Name)
	case ready.Reason == chain.ReasonPaused:
		// It was Ready when it was paused. Its tenants go by their own calls and probes.
		return nil
	case ready.Status != metav1.ConditionTrue:
		return chain.Waiting(v1alpha1.ReasonDataStoreUnavailable, "DataStore %s is not ready (%s): %s", store.Name, ready.Reason, ready.Message)
	default:
		return nil
	}
}

// Unreadable is like Unavailable, but passes a store that is only full, or only lacks its proxy.
func Unreadable(store *v1alpha1.DataStore) error {
	if Full(store) || tenantstate.Condition(store, v1alpha1.ConditionReady).Reason == v1alpha1.ReasonProxyUnavailable {
		return nil
	}
	return Unavailable(store)
}

// Refusal says why a store that has so many tenants takes no further one, or is empty if it does.
func Refusal(store *v1alpha1.DataStore, tenants int) string {
	switch limit := int(store.Spec.MaxTenants); {
	case store.DeletionTimestamp != nil:
		return "is being deleted"
	case store.Spec.Drain:
		return "is being drained"
	case store.Spec.Unschedulable:
		return "is unschedulable"
	case limit > 0 && tenants >= limit:
		return fmt.Sprintf("is full (maxTenants is %d)", limit)
	default:
		return ""
	}
}

// Full reports whether a store is unavailable only for want of space. It still reads and deletes.
func Full(store *v1alpha1.DataStore) bool {
	return tenantstate.Condition(store, v1alpha1.ConditionReady).Reason == v1alpha1.ReasonStoreFull
}

// Room returns what so many bytes of data need in a store, which is half as much again for etcd's own pages, and what is free.
// A store that tells no limit counts as having room.
func Room(store *v1alpha1.DataStore, bytes int64) (needs, free int64) {
	if used, limit := store.Status.SizeInUse, store.Status.Limit; used != nil && limit != nil {
		return bytes + bytes/2, max(limit.Value()-used.Value(), 0)
	}
	return bytes + bytes/2, math.MaxInt64
}
