// Package etcdtest simulates stores in memory, for table tests of resources.
package etcdtest

import (
	"context"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/etcd"
)

// Version is the version that a simulated store reports.
const Version = "3.6.17"

// Tenant is what a simulated store holds for one tenant.
type Tenant struct {
	ID         string
	User, Data bool
}

// Store is a simulated etcd. As an etcd.Stores, it stands for every DataStore.
type Store struct {
	// Tenants is keyed by namespace/name.
	Tenants map[string]Tenant
	// Down makes every call to the store fail.
	Down bool
	// Intercept, if set, stands between each call and its effect.
	Intercept func(call func() error) error
	// Auth is true after EnableAuth, and Closed after Close.
	Auth, Closed bool
	Care         Care
	Moves        Moves
	// Rewritable are the values that Rewrite sees, by key.
	Rewritable map[string][]byte
	// Terms are what Admit last got, and Floor what Raise did.
	Terms etcd.Terms
	Floor int64
	// DirectUsers is true until RemoveDirectUsers.
	DirectUsers bool
	// Snapshots is what a backup reads.
	Snapshots Snapshots
}

var access = func() etcd.Access {
	pair, err := pki.NewCA("simulated-store", time.Now())
	if err != nil {
		panic(err)
	}
	ca, err := pki.ParseCA(pair, time.Now())
	if err != nil {
		panic(err)
	}
	return etcd.Access{Endpoints: []string{"https://etcd.example.com:2379"}, ServerCA: pair.Cert, ClientCA: ca}
}()

// Open implements etcd.Stores.
func (s *Store) Open(context.Context, *v1alpha1.DataStore) (etcd.Store, error) { return s, nil }

// Close implements etcd.Stores.
func (s *Store) Close(string) { s.Closed = true }

// Access implements etcd.Store.
func (s *Store) Access() etcd.Access { return access }

// EnableAuth implements etcd.Store.
func (s *Store) EnableAuth(context.Context) error { return s.do(func() { s.Auth = true }) }

// Check implements etcd.Store.
func (s *Store) Check(context.Context) (version string, err error) {
	err = s.do(func() { version = Version })
	return version, err
}

// Find implements etcd.Store.
func (s *Store) Find(_ context.Context, tenant types.NamespacedName) (id string, err error) {
	err = s.do(func() { id = s.Tenants[tenant.String()].ID })
	return id, err
}

// HasData implements etcd.Store.
func (s *Store) HasData(_ context.Context, id string) (found bool, err error) {
	err = s.do(func() {
		for _, tenant := range s.Tenants {
			found = found || tenant.ID == id && tenant.Data
		}
	})
	return found, err
}

// Remove implements etcd.Store, for the keys in Rewritable.
func (s *Store) Remove(_ context.Context, key string) error {
	if s.Rewritable[key] == nil {
		return nil
	}
	return s.do(func() { delete(s.Rewritable, key) })
}

// Claim implements etcd.Store. For short, it also lets the tenant in.
func (s *Store) Claim(_ context.Context, tenant types.NamespacedName, id string) error {
	return s.do(func() {
		if s.Tenants == nil {
			s.Tenants = map[string]Tenant{}
		}
		s.Tenants[tenant.String()] = Tenant{ID: id, User: true, Data: s.Tenants[tenant.String()].Data}
	})
}

// Admit implements etcd.Store.
func (s *Store) Admit(_ context.Context, _ string, terms etcd.Terms) error {
	if reflect.DeepEqual(s.Terms, terms) {
		return nil
	}
	return s.do(func() { s.Terms = terms })
}

// RemoveDirectUsers implements etcd.Store.
func (s *Store) RemoveDirectUsers(context.Context) error {
	return s.do(func() { s.DirectUsers = false })
}

// Revoke implements etcd.Store.
func (s *Store) Revoke(_ context.Context, tenant types.NamespacedName) error {
	return s.do(func() {
		if held, ok := s.Tenants[tenant.String()]; ok {
			held.User = false
			s.Tenants[tenant.String()] = held
		}
	})
}

// Erase implements etcd.Store.
func (s *Store) Erase(_ context.Context, tenant types.NamespacedName) error {
	return s.do(func() { delete(s.Tenants, tenant.String()) })
}

func (s *Store) do(operation func()) error {
	if s.Down {
		return chain.Transient(v1alpha1.ReasonDataStoreUnavailable, "the simulated store is down")
	}
	if s.Intercept != nil {
		return s.Intercept(func() error { operation(); return nil })
	}
	operation()
	return nil
}
