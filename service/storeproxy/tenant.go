package storeproxy

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// tenant is one version of a tenant's record, with what the proxy keeps beside it.
type tenant struct {
	proxyrecord.Record
	// damage is why the record cannot be used.
	damage error
	// since is when this replica first saw this version. superseded is closed when it sees the next.
	since      time.Time
	superseded chan struct{}
	// lists has a slot for each list that the tenant may read at once.
	lists slots
	// session is nil unless this store serves the tenant.
	*session
}

// session lasts while a tenant is served here with the same users, prefix and revisions, and is neither stopped nor started.
// Its watches end with it, and their clients resume them.
type session struct {
	lifetime context.Context
	end      context.CancelFunc
	meter    *meter
	quota    *quota
	share    *share
	leases   leases
	watches  atomic.Int64
}

func sameSession(a, b proxyrecord.Record) bool {
	return a.Prefix == b.Prefix && a.Revisions == b.Revisions && a.Stopped == b.Stopped && slices.Equal(a.Users, b.Users)
}

// confine refuses a key or range that is not all under the tenant's prefix.
func (t *tenant) confine(key, end []byte) error {
	// "0" is the character after "/".
	if !bytes.HasPrefix(key, []byte(t.Prefix+"/")) || len(end) > 0 && (bytes.Compare(end, key) < 0 || string(end) > t.Prefix+"0") {
		return status.Errorf(codes.PermissionDenied, "the key %.200q is outside this tenant's prefix %s/", key, t.Prefix)
	}
	return nil
}

// confineRead also admits the key in which the store announces its compactions.
func (t *tenant) confineRead(key, end []byte) error {
	if string(key) == etcd.CompactionKey && len(end) == 0 {
		return nil
	}
	return t.confine(key, end)
}

// translate turns stored keys into those that the tenant sees.
func (t *tenant) translate(kvs ...*mvccpb.KeyValue) {
	for _, kv := range kvs {
		t.Revisions.Translate(kv)
		if string(kv.GetKey()) != etcd.CompactionKey {
			continue
		}
		// An announcement from before the tenant came says nothing of its history, and 0 stands for none.
		var seen int64
		if stored, err := strconv.ParseInt(string(kv.Value), 10, 64); err == nil && stored >= t.Revisions.Start {
			seen = t.Revisions.Seen(stored)
		}
		kv.Value = strconv.AppendInt(nil, seen, 10)
	}
}

// header leaves out which store and member answered.
func (t *tenant) header(stored *pb.ResponseHeader) *pb.ResponseHeader {
	return &pb.ResponseHeader{Revision: t.Revisions.Seen(stored.GetRevision())}
}
