package space

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/etcd"
)

const (
	mebibyte = 1 << 20
	// fastestFill is how many bytes a second tenants are taken to write at most.
	fastestFill = 50e6
)

// interval is how long the store needs to fill so many bytes, within bounds.
func interval(room int64) time.Duration {
	seconds := float64(room) / fastestFill
	return time.Duration(min(max(seconds, 1), 10) * float64(time.Second))
}

// follow keeps a size that is close enough, so that the history of idle tenants' leases, which grows and is compacted, writes no status.
func follow(shown *resource.Quantity, bytes, limit int64) *resource.Quantity {
	if shown != nil && max(shown.Value()-bytes, bytes-shown.Value()) <= max(shown.Value()/10, limit/100, 4*mebibyte) {
		return shown
	}
	return resource.NewQuantity((bytes+mebibyte-1)/mebibyte*mebibyte, resource.BinarySI)
}

// condition returns SpaceAvailable. Its message has no figure that changes.
func condition(all etcd.Report, was metav1.Condition, managed bool) (status metav1.ConditionStatus, reason, message string) {
	limit := resource.NewQuantity(all.Limit, resource.BinarySI)
	low := reaches(all.InUse, lowAt, all.Limit) || was.Status == metav1.ConditionFalse && reaches(all.InUse, clearAt, all.Limit)
	switch {
	case all.Full:
		return metav1.ConditionFalse, v1alpha1.ReasonStoreFull, "The database has reached its limit, and etcd refuses writes."
	case !low:
		return metav1.ConditionTrue, v1alpha1.ReasonAvailable, fmt.Sprintf("The database has room within its limit of %s.", limit)
	case managed:
		return metav1.ConditionFalse, v1alpha1.ReasonSpaceLow, fmt.Sprintf(
			"Over half of the database's limit of %s is in use, so Berth drops history early. If this lasts, delete data, or restore tenants into a larger DataStore.",
			limit)
	default:
		return metav1.ConditionFalse, v1alpha1.ReasonSpaceLow, fmt.Sprintf(
			"Over half of the database's limit of %s is in use. Compact etcd, delete data, or raise its --quota-backend-bytes.", limit)
	}
}
