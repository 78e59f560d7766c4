package storeproxy

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestKeysExpireOnTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ttl := rapid.Int64Range(1, maxTTL).Draw(t, "ttl")
		if granted, reuse := leaseTerms(ttl); granted-int64(reuse/time.Second) < ttl || granted > ttl+ttl/20 {
			t.Fatalf("a lease of %d s takes keys for %s", granted, reuse)
		}
	})
}
