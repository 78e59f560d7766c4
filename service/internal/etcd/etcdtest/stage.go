package etcdtest

import (
	"context"
	"maps"
	"slices"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/etcd"
)

// Stage implements etcd.Staging. It writes to Snapshots.Values, where a backup reads.
func (s *Store) Stage(ctx context.Context, id, prefix string, entries func(etcd.Put) error) error {
	if err := s.Drop(ctx, prefix); err != nil {
		return err
	}
	if s.Snapshots.Values == nil {
		s.Snapshots.Values = map[string][]byte{}
	}
	if s.Snapshots.TTLs == nil {
		s.Snapshots.TTLs = map[string]int64{}
	}
	defer s.noteData()
	return entries(func(key, value []byte, ttl int64) error {
		if !slices.ContainsFunc(slices.Collect(maps.Values(s.Tenants)), func(t Tenant) bool { return t.ID == id }) {
			return chain.Transient(v1alpha1.ReasonTenantNotFound, "the simulated store has no record of %s", id)
		}
		return s.do(func() {
			s.Snapshots.Values[prefix+string(key)], s.Snapshots.TTLs[prefix+string(key)] = slices.Clone(value), ttl
		})
	})
}

// Drop implements etcd.Staging.
func (s *Store) Drop(_ context.Context, prefix string) error {
	return s.deleteValues(func(key string) bool { return strings.HasPrefix(key, prefix+"/") })
}

// Prune implements etcd.Staging.
func (s *Store) Prune(_ context.Context, id, keep string) error {
	return s.deleteValues(func(key string) bool {
		return strings.HasPrefix(key, etcd.Root(id)) && !strings.HasPrefix(key, keep+"/")
	})
}

func (s *Store) deleteValues(match func(key string) bool) error {
	return s.do(func() {
		maps.DeleteFunc(s.Snapshots.Values, func(key string, _ []byte) bool { return match(key) })
		s.noteData()
	})
}

func (s *Store) noteData() {
	keys := slices.Collect(maps.Keys(s.Snapshots.Values))
	for name, tenant := range s.Tenants {
		tenant.Data = slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, etcd.Root(tenant.ID)) })
		s.Tenants[name] = tenant
	}
}
