// Package etcd administers the stores that tenants share.
//
// A tenant's user may read and write only /<id>/, and read compact_rev_key.
// Two keys that no tenant can reach say whose an ID is:
//
//	berth/v1/ids/<id>                    <namespace>/<name>
//	berth/v1/tenants/<namespace>/<name>  <id>
//
// A third, berth/v1/users/<id>, lists the numbers of its users, such as "3,4". Without it, the only one is 0.
package etcd

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
)

// Stores opens DataStores.
type Stores interface {
	// Open reads the store's credentials. It does not wait for the store.
	Open(ctx context.Context, store *v1alpha1.DataStore) (Store, error)
	// Close drops the connection to a store.
	Close(name string)
}

// Store is one etcd. Each method has a short deadline, is idempotent, writes
// only what is missing, and returns errors that name the DataStore.
type Store interface {
	Care
	Changes
	Quotas
	Rewriter
	Snapshots
	Staging

	// Access says how a tenant connects.
	Access() Access
	// EnableAuth turns on users and roles in a store that Berth runs.
	EnableAuth(ctx context.Context) error
	// Check proves that the store has a quorum and can keep tenants apart, and returns its version.
	Check(ctx context.Context) (version string, err error)

	// Find returns the ID that the store records for a tenant, or "".
	Find(ctx context.Context, tenant types.NamespacedName) (id string, err error)
	// HasData reports whether any key lies under an ID.
	HasData(ctx context.Context, id string) (bool, error)
	// Grant records that id is the tenant's, and gives it a user. It refuses an ID that is another's.
	Grant(ctx context.Context, tenant types.NamespacedName, id string) error
	// SetUsers leaves a tenant just the users of these numbers, also after a later Revoke and Grant.
	SetUsers(ctx context.Context, id string, numbers ...int32) error
	// Revoke removes the tenant's users, and keeps its data and record.
	Revoke(ctx context.Context, tenant types.NamespacedName) error
	// Erase removes the tenant's user, data and record. It goes by the record
	// alone, so a forged ID cannot make it erase another tenant.
	Erase(ctx context.Context, tenant types.NamespacedName) error
}

// Access is what a tenant's API server needs to use a store.
type Access struct {
	Endpoints []string
	// ServerCA verifies the members, in PEM.
	ServerCA []byte
	// ClientCA signs tenants' certificates.
	ClientCA *pki.CA
}

// User is the name of a tenant's role, and of its first user. A user's name is the common name of its certificate.
func User(id string) string { return "berth-tenant-" + id }

// Root is the prefix of all that a tenant may reach.
func Root(id string) string { return "/" + id + "/" }
