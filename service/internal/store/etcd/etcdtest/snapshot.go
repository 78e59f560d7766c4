package etcdtest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"berth.dev/berth/service/internal/store/etcd"
)

// Snapshots is what a simulated store gives to a backup. It has no history: each revision reads the same.
type Snapshots struct {
	Mark etcd.Mark
	// Values and TTLs are keyed by the whole key.
	Values map[string][]byte
	TTLs   map[string]int64
	// During, if set, is called at the start of each snapshot, and may fail it.
	During func() error
}

// Mark implements etcd.Snapshots.
func (s *Store) Mark(context.Context, string) (mark etcd.Mark, err error) {
	err = s.do(func() { mark = s.Snapshots.Mark })
	mark.Seen = cmp.Or(mark.Seen, mark.Revision)
	return mark, err
}

// Snapshot implements etcd.Snapshots.
func (s *Store) Snapshot(_ context.Context, prefix string, _ int64, visit func(key, value []byte, ttl int64) error) error {
	err := s.do(func() {})
	if err == nil && s.Snapshots.During != nil {
		err = s.Snapshots.During()
	}
	for _, key := range slices.Sorted(maps.Keys(s.Snapshots.Values)) {
		if rest, under := strings.CutPrefix(key, prefix+"/"); under && err == nil {
			err = visit([]byte("/"+rest), s.Snapshots.Values[key], s.Snapshots.TTLs[key])
		}
	}
	return err
}
