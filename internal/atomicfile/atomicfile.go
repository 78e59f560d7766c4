// Package atomicfile replaces files so that they hold the old content or the new, even if the machine loses power.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write gives path what content yields. If reading fails, the file stays as it was.
func Write(path string, content io.Reader, mode os.FileMode) error {
	// One name for every try keeps a crash from leaving more than one file behind.
	partial := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".partial")
	_ = os.Remove(partial)
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial) }()
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
