// Package seed makes a new etcd member start at a chosen revision. So a store that was made anew differs
// from the one that it replaces, and never shows a revision that clients have already seen.
package seed

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
)

// Write gives a data directory an empty database that is compacted at revision, which etcd
// then counts on from. It leaves a member that has a log or a database alone, and returns false.
func Write(dataDir string, revision int64) (written bool, err error) {
	snap := filepath.Join(dataDir, "member", "snap")
	database := filepath.Join(snap, "db")
	for _, path := range []string{database, filepath.Join(dataDir, "member", "wal")} {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	if err := os.MkdirAll(snap, 0o700); err != nil {
		return false, err
	}
	draft := filepath.Join(snap, "tmp-seed")
	if err := os.RemoveAll(draft); err != nil {
		return false, err
	}
	if err := create(draft, revision); err != nil {
		return false, err
	}
	if err := os.Rename(draft, database); err != nil {
		return false, err
	}
	dir, err := os.Open(snap)
	if err != nil {
		return false, err
	}
	return true, errors.Join(dir.Sync(), dir.Close())
}

// create leaves out the storage version, which etcd then sets to its own.
func create(path string, revision int64) error {
	db, err := bbolt.Open(path, 0o600, nil)
	if err != nil {
		return err
	}
	// A revision is stored as its main part, an underscore, and its part within a transaction.
	value := binary.BigEndian.AppendUint64(append(binary.BigEndian.AppendUint64(nil, uint64(revision)), '_'), 0)
	err = db.Update(func(tx *bbolt.Tx) error {
		meta, err := tx.CreateBucket([]byte("meta"))
		if err != nil {
			return err
		}
		return errors.Join(meta.Put([]byte("scheduledCompactRev"), value), meta.Put([]byte("finishedCompactRev"), value))
	})
	return errors.Join(err, db.Close())
}
