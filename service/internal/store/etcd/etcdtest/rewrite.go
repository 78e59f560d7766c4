package etcdtest

import (
	"context"
	"strings"
)

// Rewrite implements etcd.Rewriter.
func (s *Store) Rewrite(_ context.Context, prefix string, change func([]byte) []byte) error {
	return s.do(func() {
		for key, value := range s.Rewritable {
			if changed := change(value); changed != nil && strings.HasPrefix(key, prefix) {
				s.Rewritable[key] = changed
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
