package proxyrecord

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"go.etcd.io/etcd/api/v3/mvccpb"
)

// moveGap is how far a move raises a tenant's revisions. The old store goes on counting for its other tenants, and a
// proxy that has yet to hear of the move may report such a revision as a watch's progress. All of those stay below the gap.
const moveGap = 10_000_000

// copyMark begins a value that a move has copied, in version 1 of that format. Eight bytes follow with
// the revision at which the tenant last changed the key, most significant first, and then the tenant's value.
const copyMark = "berth:copy:1:"

// Revisions translates between a store's revisions and those that a tenant sees. With the zero value, they are the same.
type Revisions struct {
	// Start is the revision of the store at which the tenant's copy was complete. The tenant sees it as Base.
	Start int64 `json:"start"`
	Base  int64 `json:"base"`
	// Oldest is the tenant's revision from which nothing changed until Base. What came before stayed in the old store.
	Oldest int64 `json:"oldest"`
}

// Next returns the translation for a copy that is complete at the revision start of another store.
// In this store, the tenant's data last changed at lastChange, and it left at leftAt.
func (r Revisions) Next(lastChange, leftAt, start int64) Revisions {
	return Revisions{Start: start, Base: r.Seen(leftAt) + moveGap, Oldest: r.Seen(lastChange)}
}

// Raised returns a translation under which the store's present revision is above floor, and above all that the tenant has seen here.
// A client that holds an earlier revision is told to list again.
func (r Revisions) Raised(present, floor int64) Revisions {
	base := max(r.Seen(present), min(floor, math.MaxInt64/2)) + moveGap
	return Revisions{Start: present, Base: base, Oldest: base}
}

// Seen returns a revision of the store as the tenant sees it.
func (r Revisions) Seen(stored int64) int64 { return stored - r.Start + r.Base }

// Stored returns the revision of the store that has the tenant's data as of seen. It is false if that stayed in an earlier store.
func (r Revisions) Stored(seen int64) (int64, bool) {
	return max(seen-r.Base, 0) + r.Start, seen >= r.Oldest
}

// Translate turns a stored key into the one that the tenant sees.
func (r Revisions) Translate(kv *mvccpb.KeyValue) {
	if kv == nil {
		return
	}
	if value, revision, ok := Original(kv.Value); ok {
		kv.Value, kv.CreateRevision, kv.ModRevision = value, revision, revision
		return
	}
	kv.ModRevision = r.Seen(kv.ModRevision)
	if kv.CreateRevision != 0 {
		kv.CreateRevision = r.Seen(kv.CreateRevision)
	}
}

// Copy returns what a move stores for a translated key. Clients hold its revision as a resourceVersion, so that must not change.
func Copy(kv *mvccpb.KeyValue) []byte {
	return slices.Concat(binary.BigEndian.AppendUint64([]byte(copyMark), uint64(kv.ModRevision)), kv.Value)
}

// Original undoes Copy. It returns any other value as it is, with false.
func Original(stored []byte) (value []byte, revision int64, copied bool) {
	rest, copied := bytes.CutPrefix(stored, []byte(copyMark))
	if !copied || len(rest) < 8 {
		return stored, 0, false
	}
	return rest[8:], int64(binary.BigEndian.Uint64(rest)), true
}
