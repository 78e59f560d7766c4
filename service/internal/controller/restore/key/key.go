// Package key holds the pure names and prefixes of a restore.
package key

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

var prefixForm = regexp.MustCompile(`^/([a-z0-9]+)/([0-9]{1,18})$`)

// Name is an object's name as the user meant it.
func Name(given string) string { return strings.ToLower(strings.TrimSpace(given)) }

// Tenant names the tenant that is restored.
func Tenant(r *v1alpha1.TenantRestore) types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: Name(r.Spec.ClusterName)}
}

// NewID is the ID of a tenant that a restore makes. The ID in a backup is never
// used: whoever has the key can write a backup that names any tenant's.
func NewID(r *v1alpha1.TenantRestore) string { return naming.Digest(12, r.UID) }

// Prefix is where a generation of a tenant's data lies.
func Prefix(id string, generation int64) string {
	return etcd.Root(id) + strconv.FormatInt(generation, 10)
}

// Split undoes [Prefix]. Any other text gives no ID.
func Split(prefix string) (id string, generation int64) {
	parts := prefixForm.FindStringSubmatch(prefix)
	if parts == nil {
		return "", 0
	}
	generation, _ = strconv.ParseInt(parts[2], 10, 64) // Eighteen digits fit.
	return parts[1], generation
}

// Generation is the number at the end of a prefix, or 0.
func Generation(prefix string) int64 {
	_, generation := Split(prefix)
	return generation
}

// Foreign reports whether data was written by a tenant with other keys: the original of a clone, or an earlier tenant of the name.
func Foreign(data, tenant tenantrecord.Description) bool {
	return data.Tenant() != tenant.Tenant() || data.ID != tenant.ID && data.Lineage() != tenant.Lineage()
}
