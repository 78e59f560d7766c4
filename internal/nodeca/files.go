package nodeca

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// marker exists from before the first change to a file until the kubelet has restarted. The Node's
// annotation cannot show that, since it stays the same when only the old CA is dropped.
func (k Kubelet) marker() string { return k.CAFile + ".restart-kubelet" }

func (k Kubelet) oweRestart() error { return fileError(writeFile(k.marker(), nil, 0o600)) }

func (k Kubelet) restartOwed() bool {
	_, err := os.Stat(k.marker())
	return !errors.Is(err, os.ErrNotExist)
}

func (k Kubelet) settleRestart() error {
	if err := os.Remove(k.marker()); !errors.Is(err, os.ErrNotExist) {
		return fileError(err)
	}
	return nil
}

// replace gives one of the kubelet's files new content. Its mode stays, and so does a link to it.
func (k Kubelet) replace(path string, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fileError(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return fileError(err)
	}
	if err := k.oweRestart(); err != nil {
		return err
	}
	return fileError(writeFile(path, data, info.Mode().Perm()))
}

// writeFile leaves the old content or the new, even if the machine loses power.
func writeFile(path string, data []byte, mode os.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// fileError adds the next step to an error of the file system. fileError(nil) is nil.
func fileError(err error) error {
	switch {
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("%w; run this as root", err)
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("%w; run this on a node that kubeadm has joined, or say where the kubelet's files are", err)
	}
	return err
}
