// Package archive writes and reads the file that a backup is: age, around gzip,
// around JSON Lines. docs/reference/backup-format.md describes it. Both ways stream in bounded memory.
package archive

import (
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Format is the format that is written, and the newest that is read.
const Format = 1

const kind = "berth-backup"

// The limits of a file. Sizes are those before compression.
const (
	maxHeaderBytes = 2 << 20
	maxLineBytes   = 16 << 20
	maxTotalBytes  = 16 << 30
	// The key is random, so scrypt need not be slow. It takes 16 MiB at 14, and twice that at 15.
	workFactor    = 14
	maxWorkFactor = 15
)

// Header is all of a backup but its data.
type Header struct {
	// Format is set by Write.
	Format int       `json:"format"`
	Time   time.Time `json:"time"`
	// Store and Revision are the etcd.Mark at which the data was read.
	Store    string `json:"store"`
	Revision int64  `json:"revision"`
	// Record never has a Hold.
	Record tenantrecord.Description `json:"record"`
	Keys   pki.Bundle               `json:"keys"`
	// Spec is the one that the tenant had accepted.
	Spec     v1alpha1.TenantClusterSpec `json:"spec"`
	Endpoint v1alpha1.EndpointStatus    `json:"endpoint,omitzero"`
	Tunnel   v1alpha1.TunnelStatus      `json:"tunnel,omitzero"`
}

// Entry is one key of the store.
type Entry struct {
	// Key is relative to the tenant's prefix, and starts with "/".
	Key, Value []byte
	// TTL is what was left of the key's lease, in seconds, or 0 if it had none.
	TTL int64
}

// Summary describes a whole backup.
type Summary struct {
	// Bytes counts keys and values.
	Objects, Bytes int64
	// Checksum is the SHA-256 of all lines but the last, in hexadecimal.
	Checksum string
}

type firstLine struct {
	Kind string `json:"kind"`
	Header
}

// entryLine has its key as text, or in RawKey if that is not UTF-8.
type entryLine struct {
	Key    string `json:"key,omitempty"`
	RawKey []byte `json:"rawKey,omitempty"`
	Value  []byte `json:"value"`
	TTL    int64  `json:"ttl,omitempty"`
}

type lastLine struct {
	Objects int64  `json:"objects"`
	SHA256  string `json:"sha256"`
}
