package etcdtest

import (
	"context"
	"strings"

	"berth.dev/berth/service/internal/store/etcd"
)

// Limits is what a simulated store knows of its tenants' size and values.
type Limits struct {
	// Used is the size of any tenant's data.
	Used int64
	// ReadOnly is true after a tenant's role has lost the right to write.
	ReadOnly bool
	// Rewritable are the values that Rewrite sees, by key.
	Rewritable map[string][]byte
}

// Measure implements etcd.Quotas.
func (s *Store) Measure(ctx context.Context, _ etcd.Scope, tally *etcd.Tally, report func()) error {
	if err := s.do(func() { *tally = etcd.Tally{Bytes: s.Limits.Used, Revision: 1} }); err != nil {
		return err
	}
	report()
	<-ctx.Done()
	return ctx.Err()
}

// SetWritable implements etcd.Quotas.
func (s *Store) SetWritable(_ context.Context, _ string, writable bool) error {
	if s.Limits.ReadOnly != writable {
		return nil
	}
	return s.do(func() { s.Limits.ReadOnly = !writable })
}

// Rewrite implements etcd.Rewriter.
func (s *Store) Rewrite(_ context.Context, prefix string, change func([]byte) []byte) error {
	return s.do(func() {
		for key, value := range s.Limits.Rewritable {
			if changed := change(value); changed != nil && strings.HasPrefix(key, prefix) {
				s.Limits.Rewritable[key] = changed
			}
		}
	})
}

// Follow implements etcd.Changes. No key ever changes.
func (*Store) Follow(ctx context.Context, _ string, changed func(string)) error {
	changed("")
	<-ctx.Done()
	return ctx.Err()
}
