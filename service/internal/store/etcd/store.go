// Package etcd administers the stores that tenants share, through etcd's API. For PostgreSQL, the package postgres serves that.
//
// A tenant's data lies under /<id>/. Two keys say whose an ID is, and its record for the proxies says who may use it:
//
//	berth/v1/ids/<id>                    <namespace>/<name>
//	berth/v1/tenants/<namespace>/<name>  <id>
//	berth/v1/proxy/<id>                  see the package proxyrecord
package etcd

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// Stores opens DataStores.
type Stores interface {
	// Open reads the store's credentials. It does not wait for the store.
	Open(ctx context.Context, store *v1alpha1.DataStore) (Store, error)
	// Close drops the connection to a store.
	Close(name string)
}

// Store is one DataStore. Each method has a short deadline, is idempotent, writes
// only what is missing, and returns errors that name the DataStore.
type Store interface {
	Care
	Changes
	Moves
	Rewriter
	Snapshots
	Staging

	// Access says how the store's proxy connects.
	Access() Access
	// EnableAuth turns on users and roles in a store that Berth runs.
	EnableAuth(ctx context.Context) error
	// Check proves that the store answers and can hold tenants, and returns its version.
	Check(ctx context.Context) (version string, err error)

	// Find returns the ID that the store records for a tenant, or "".
	Find(ctx context.Context, tenant types.NamespacedName) (id string, err error)
	// HasData reports whether any key lies under an ID.
	HasData(ctx context.Context, id string) (bool, error)
	// Remove deletes one key of a tenant's data.
	Remove(ctx context.Context, key string) error
	// Claim records that id is the tenant's. It refuses an ID that is another's.
	Claim(ctx context.Context, tenant types.NamespacedName, id string) error
	// Admit has the proxies serve an ID on these terms and no others.
	Admit(ctx context.Context, id string, terms Terms) error
	// Revoke has the proxies refuse the tenant, and keeps its data and record.
	Revoke(ctx context.Context, tenant types.NamespacedName) error
	// Erase removes the tenant's data and records. It goes by the record
	// alone, so a forged ID cannot make it erase another tenant.
	Erase(ctx context.Context, tenant types.NamespacedName) error
	// RemoveDirectUsers deletes the etcd users and roles with which Berth 0.2.0 let tenants in.
	RemoveDirectUsers(ctx context.Context) error
}

// Terms say who acts as a tenant, where its data is, and how much that may be.
type Terms struct {
	// Users are the numbers of its users.
	Users  []int32
	Prefix string
	Quota  int64
	// Stopped is true for a tenant that has no pod, and is to have none.
	Stopped bool
}

// Access is how to reach a store as its administrator.
type Access struct {
	// Endpoints hold no password.
	Endpoints []string
	// ServerCA verifies the servers, in PEM.
	ServerCA []byte
	// Admin is the certificate that the user has given for etcd. Without one, ClientCA signs one for [RootUser].
	Admin    pki.Pair
	ClientCA *pki.CA
	// URL is set for PostgreSQL.
	URL []byte
}

// RootUser is etcd's administrator.
const RootUser = "root"

// User is the name of a tenant's first user. A user's name is the common name of its certificate.
func User(id string) string { return "berth-tenant-" + id }

// NumberedUser is the name of a tenant's user after a number of rotations.
func NumberedUser(id string, number int32) string {
	if number == 0 {
		return User(id)
	}
	return fmt.Sprintf("%s-%d", User(id), number)
}

// IDOf undoes [NumberedUser].
func IDOf(user string) (id string, ok bool) {
	rest, ok := strings.CutPrefix(user, User(""))
	id, _, _ = strings.Cut(rest, "-")
	return id, ok
}

// Root is the prefix of all of a tenant's data.
func Root(id string) string { return proxyrecord.Root(id) }
