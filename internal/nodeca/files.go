package nodeca

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"berth.dev/berth/internal/atomicfile"
)

// marker exists from before the first change to a file until the kubelet has restarted. The Node's
// annotation cannot show that, since it stays the same when only the old CA is dropped.
func (k Kubelet) marker() string { return k.CAFile + ".restart-kubelet" }

func (k Kubelet) oweRestart() error {
	return fileError(atomicfile.Write(k.marker(), bytes.NewReader(nil), 0o600))
}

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
	return fileError(atomicfile.Write(path, bytes.NewReader(data), info.Mode().Perm()))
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
