package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"berth.dev/berth/integration/internal/progress"
)

const (
	lockInterval = 50 * time.Millisecond
	// quietAttempts keeps short waits out of the progress lines.
	quietAttempts = 40
)

// Lock waits until the caller alone holds the lock for path, which need not
// exist. The kernel releases the lock if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("lock %s: %w; set BERTH_CACHE to a folder you can write", path, err)
	}
	name := path + ".lock"
	for attempt := 0; ; attempt++ {
		file, err := tryLock(name)
		if err != nil {
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		if file != nil {
			return func() {
				_ = os.Remove(name)
				_ = file.Close()
			}, nil
		}
		if attempt == quietAttempts {
			progress.Printf("Waiting for another user of %s", path)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("wait for the holder of %s: %w", name, ctx.Err())
		case <-time.After(lockInterval):
		}
	}
}

// tryLock returns no file and no error if someone else holds the lock.
func tryLock(name string) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_CREATE|os.O_RDONLY, 0o644)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		// Unlocking removes the file, and a lock on a removed file excludes nobody.
		held, heldErr := file.Stat()
		named, namedErr := os.Stat(name)
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return file, nil
		}
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, err
}
