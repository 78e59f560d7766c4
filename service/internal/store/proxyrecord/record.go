// Package proxyrecord is what a store holds about each tenant for its proxies, as JSON in the key berth/v1/proxy/<id>.
//
// A proxy makes each of a tenant's reads and writes depend on the revision of this key.
// So a change to it holds for all replicas at once, whether or not they have seen it.
package proxyrecord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// KeyPrefix is followed by a tenant's ID.
const KeyPrefix = "berth/v1/proxy/"

const version = 1

// ErrChanged says that someone else has written the record since it was read.
var ErrChanged = errors.New("the tenant's record in the store has changed meanwhile")

// Record says who a tenant is, what it may store, and where it is served.
type Record struct {
	// ID is the tenant's, and Revision the store's at the record's last change. Revision is 0 for a record that does not exist.
	ID       string `json:"-"`
	Revision int64  `json:"-"`

	Version int `json:"version"`
	// Users are the common names of the certificates that act as the tenant.
	Users []string `json:"users"`
	// Prefix is the generation in use, /<id>/<generation>. The tenant reaches nothing else.
	Prefix    string    `json:"prefix"`
	Quota     int64     `json:"quota"`
	Revisions Revisions `json:"revisions,omitzero"`
	// Stopped says that no write is expected, so the proxies need not watch the data until one comes.
	Stopped bool `json:"stopped,omitempty"`

	// Held makes the tenant's requests wait, for the last step of a move.
	Held bool `json:"held,omitempty"`
	// Away is set while another store serves the tenant.
	Away *Away `json:"away,omitempty"`
}

// Away says where a tenant's requests go.
type Away struct {
	// Proxy is the host and port of the other store's proxy.
	Proxy string `json:"proxy"`
	// LeftAt is the last revision of this store that belongs to the tenant's history, if it was ever served here.
	LeftAt int64 `json:"leftAt,omitempty"`
	// Handover is the Base that the move gave the tenant in the other store. It proves that this move, and no other try, has taken effect.
	Handover int64 `json:"handover,omitempty"`
	// Arrival is set when a copy here is complete, and waits for its handover.
	Arrival *Revisions `json:"arrival,omitempty"`
}

// Root is the prefix of all generations of a tenant's data.
func Root(id string) string { return "/" + id + "/" }

// Key is the record's key.
func (r Record) Key() string { return KeyPrefix + r.ID }

// Awaits reports whether a handover makes this store the tenant's.
func (r Record) Awaits(handover int64) bool {
	return r.Away != nil && r.Away.Arrival != nil && r.Away.Arrival.Base == handover
}

// Arrived returns the record after the handover that it awaits.
func (r Record) Arrived() Record {
	r.Revisions, r.Away = *r.Away.Arrival, nil
	return r
}

// Parse reads a stored record. The ID and revision are set even with an error.
func Parse(kv *mvccpb.KeyValue) (Record, error) {
	record := Record{ID: strings.TrimPrefix(string(kv.Key), KeyPrefix), Revision: kv.ModRevision}
	switch err := json.Unmarshal(kv.Value, &record); {
	case err != nil:
		return record, fmt.Errorf("the key %s is damaged: %w", kv.Key, err)
	case record.Version != version:
		return record, fmt.Errorf("the key %s has version %d, and this Berth reads version %d", kv.Key, record.Version, version)
	case !strings.HasPrefix(record.Prefix, Root(record.ID)):
		return record, fmt.Errorf("the key %s is damaged: %q is not a prefix of this tenant", kv.Key, record.Prefix)
	default:
		return record, nil
	}
}

// Get reads a tenant's record.
func Get(ctx context.Context, store clientv3.KV, id string) (Record, error) {
	response, err := store.Get(ctx, KeyPrefix+id)
	if err != nil || len(response.Kvs) == 0 {
		return Record{ID: id}, err
	}
	return Parse(response.Kvs[0])
}

// Unchanged is true in a transaction if the store has just this record.
func (r Record) Unchanged() clientv3.Cmp {
	return clientv3.Compare(clientv3.ModRevision(r.Key()), "=", r.Revision)
}

// Put stores a record unless it has changed since it was read, and returns it with its new revision.
func Put(ctx context.Context, store clientv3.KV, record Record, options ...clientv3.OpOption) (Record, error) {
	record.Version = version
	text, err := json.Marshal(record)
	if err != nil {
		return record, err
	}
	record.Revision, err = record.Commit(ctx, store, clientv3.OpPut(record.Key(), string(text), options...))
	return record, err
}

// Commit makes writes unless the record has changed since it was read, and returns their revision.
func (r Record) Commit(ctx context.Context, store clientv3.KV, writes ...clientv3.Op) (int64, error) {
	for {
		switch response, err := store.Txn(ctx).If(r.Unchanged()).Then(writes...).Commit(); {
		case errors.Is(err, rpctypes.ErrAuthOldRevision):
			// When any of its users changes, etcd refuses the requests in flight before it applies them.
		case err != nil:
			return 0, err
		case !response.Succeeded:
			return 0, ErrChanged
		default:
			return response.Header.Revision, nil
		}
	}
}
