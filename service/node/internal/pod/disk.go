package pod

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// LockDisk waits until no other pod uses the disk. A deleted pod's successor starts at once, and may get the same volume on the same management node.
func LockDisk(ctx context.Context, dir string) (io.Closer, error) {
	file, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o660)
	if err != nil {
		return nil, fmt.Errorf("cannot write to the node's disk: %w", err)
	}
	waiting := rate.Sometimes{First: 1}
	err = wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			waiting.Do(func() { log.FromContext(ctx).Info("waiting for the node's earlier pod to stop") })
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock the node's disk: %w", err), file.Close())
	}
	return file, nil
}
