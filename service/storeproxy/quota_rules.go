package storeproxy

import (
	"bytes"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// leaseBytes is the least that a lease counts as. So no renewal or change of holder makes one grow.
	leaseBytes = 2 << 10
	// deletionBytes is the most that an object grows by when an API server marks it for deletion.
	deletionBytes = 512
	// reserveStep is the most that one write may take of the reserve.
	reserveStep = 4 << 10
)

// growthKind says what may pay for a write.
type growthKind int

const (
	// ordinary growth must fit in the quota.
	ordinary growthKind = iota
	// needed growth keeps a full tenant alive or finishes a deletion. It may also use the reserve.
	needed
	// exempt growth always passes: there is none, or it can happen only once to an object.
	exempt
)

// reserve is how far one replica lets needed writes take a tenant past its quota.
func reserve(quota int64) int64 { return max(quota/64, 64<<10) }

// isSmallLease is true for the Leases of nodes and leaders, and for the keys by which API servers announce themselves.
func isSmallLease(prefix string, key, value []byte) bool {
	resource, _, _ := bytes.Cut(key[len(prefix)+1:], []byte("/"))
	name := string(resource)
	return len(key)+len(value) <= leaseBytes && (name == "leases" || name == "masterleases" || name == "peerserverleases")
}

// countedSize is what a key under prefix takes of its tenant's quota.
func countedSize(prefix string, key, value []byte) int64 {
	if isSmallLease(prefix, key, value) {
		return leaseBytes
	}
	return int64(len(key) + len(value))
}

// classify returns by how much a put raises the usage. old is the value that it replaces, if it is an update.
func classify(prefix string, w write, old []byte) (int64, growthKind) {
	growth, update := countedSize(prefix, w.key, w.value), w.expected != 0
	if update {
		growth -= countedSize(prefix, w.key, old)
	}
	small := update && growth <= reserveStep
	switch {
	case growth <= 0, small && growth <= deletionBytes && beingDeleted(w.value) && !beingDeleted(old):
		return growth, exempt
	// A kubelet that cannot renew its certificate is locked out for good.
	case growth <= reserveStep && bytes.HasPrefix(w.key, []byte(prefix+"/certificatesigningrequests/")):
		return growth, needed
	// An encrypted value does not show whether it is being deleted.
	case isSmallLease(prefix, w.key, w.value), small && (beingDeleted(w.value) || bytes.HasPrefix(w.value, []byte("k8s:enc:"))):
		return growth, needed
	default:
		return growth, ordinary
	}
}

// beingDeleted reads the two forms in which API servers store objects: protobuf for built-in kinds, and JSON for custom ones.
func beingDeleted(value []byte) bool {
	var object metav1.PartialObjectMetadata
	if wrapped, ok := bytes.CutPrefix(value, []byte("k8s\x00")); ok {
		var envelope runtime.Unknown
		return envelope.Unmarshal(wrapped) == nil && object.Unmarshal(envelope.Raw) == nil && object.DeletionTimestamp != nil
	}
	return json.Unmarshal(value, &object) == nil && object.DeletionTimestamp != nil
}

// overdraft is how much of the reserve a tenant has taken through one replica. Whatever the tenant frees pays it back.
type overdraft struct{ taken, lastUsed int64 }

// admit decides on growth that is not exempt.
func (o *overdraft) admit(used, quota, growth int64, kind growthKind) bool {
	o.taken, o.lastUsed = max(o.taken-max(o.lastUsed-used, 0), 0), used
	switch {
	case used+growth <= quota:
		o.taken = 0
	case kind == needed && o.taken+growth <= reserve(quota):
		o.taken += growth
	default:
		return false
	}
	return true
}
