// Package cache keeps downloads and builds on disk. An entry either exists
// whole or does not exist, whatever interrupts the process that makes it.
package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Path returns an absolute path under $BERTH_CACHE, which defaults to the
// folder "berth" in the user's cache folder.
func Path(elem ...string) (string, error) {
	root := os.Getenv("BERTH_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("find a cache folder: %w; set BERTH_CACHE", err)
		}
		root = filepath.Join(user, "berth")
	}
	return filepath.Abs(filepath.Join(root, filepath.Join(elem...)))
}

// Digest returns a short hash of parts, for use in a key.
func Digest(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		sum := sha256.Sum256(part)
		hash.Write(sum[:])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// Entry returns the folder of the entry named key. If there is none, fill makes
// its content in an empty folder, which takes the entry's name only when fill
// succeeds. Concurrent callers, in any process, wait for one fill.
func Entry(ctx context.Context, key string, fill func(dir string) error) (string, error) {
	dir, err := Path(key)
	if err != nil {
		return "", err
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()

	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	// The name is new each time, because a child of an interrupted caller may
	// still be writing to that caller's folder.
	drafts := dir + ".drafts"
	_ = os.RemoveAll(drafts)
	defer func() { _ = os.RemoveAll(drafts) }()
	if err := os.MkdirAll(drafts, 0o755); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(drafts, "")
	if err != nil {
		return "", err
	}
	if err := fill(draft); err != nil {
		return "", err
	}
	if err := errors.Join(flush(draft), os.Chmod(draft, 0o755)); err != nil {
		return "", err
	}
	return dir, os.Rename(draft, dir)
}

// flush keeps a power cut from leaving an entry whose files are empty.
func flush(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// WriteFile replaces a file in one step, so that no reader sees a part of it.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
