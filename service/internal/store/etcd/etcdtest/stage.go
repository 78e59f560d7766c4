package etcdtest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/etcd"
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

// Raise implements etcd.Staging.
func (s *Store) Raise(_ context.Context, _, _ string, floor int64) error {
	return s.do(func() { s.Floor = floor })
}

// Drop implements etcd.Staging.
func (s *Store) Drop(_ context.Context, prefix string) error {
	return s.deleteValues(func(key string) bool { return strings.HasPrefix(key, prefix+"/") })
}

// Generations implements etcd.Staging. A tenant that has Data and no values has them under its first prefix.
func (s *Store) Generations(_ context.Context, id string) (prefixes []string, err error) {
	err = s.do(func() {
		for key := range s.Snapshots.Values {
			if rest, ok := strings.CutPrefix(key, etcd.Root(id)); ok {
				generation, _, _ := strings.Cut(rest, "/")
				prefixes = append(prefixes, etcd.Root(id)+generation)
			}
		}
		for _, tenant := range s.Tenants {
			if tenant.ID == id && tenant.Data && len(prefixes) == 0 {
				prefixes = append(prefixes, etcd.Root(id)+"1")
			}
		}
	})
	slices.Sort(prefixes)
	return slices.Compact(prefixes), err
}

// Rename implements etcd.Staging.
func (s *Store) Rename(_ context.Context, id string, from, to types.NamespacedName) error {
	var taken error
	err := s.do(func() {
		switch held := s.Tenants[from.String()]; {
		case held.ID != id:
		case s.Tenants[to.String()].ID != "":
			taken = chain.Transient(v1alpha1.ReasonNameTaken, "the simulated store has other data of the name %s", to)
		default:
			s.Tenants[to.String()] = held
			delete(s.Tenants, from.String())
		}
	})
	return cmp.Or(err, taken)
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
