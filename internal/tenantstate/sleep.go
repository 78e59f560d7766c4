package tenantstate

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// LastUsed is when a client last used a tenant that may sleep, or zero.
func LastUsed(t metav1.Object) time.Time {
	used, _ := time.Parse(time.RFC3339, strings.TrimSpace(t.GetAnnotations()[v1alpha1.LastUsedAnnotation])) // The next use replaces anything else.
	return used
}

// WakingTime is what to put in [v1alpha1.LastUsedAnnotation] for a use at now. It wakes a tenant that sleeps, whichever clock is behind.
func WakingTime(now time.Time, sleep v1alpha1.SleepStatus) time.Time {
	if now = now.UTC().Truncate(time.Second); sleep.Since == nil || now.After(sleep.Since.Time) {
		return now
	}
	return sleep.Since.UTC().Add(time.Second)
}

// Sleeping reports whether the control plane is stopped until it is needed, or has yet to serve again.
func Sleeping(t *v1alpha1.TenantCluster) bool { return t.Status.Phase == v1alpha1.TenantSleeping }

// Uptime is how long a tenant's control plane has had pods.
func Uptime(t *v1alpha1.TenantCluster, now time.Time) time.Duration {
	total := time.Duration(t.Status.Uptime.EarlierSeconds) * time.Second
	if since := t.Status.Uptime.Since; since != nil {
		total += max(now.Sub(since.Time), 0)
	}
	return total
}
