package sandbox

import (
	"context"
	"os"
)

// ReplaceManagement destroys the management cluster with its disk and volumes, and
// starts an empty one at the same address. The network and the other hosts stay up.
func (s *Sandbox) ReplaceManagement(ctx context.Context) error {
	// Without this file, the next Up replaces a sandbox that is left half made.
	if err := os.Rename(s.path(readyFile), s.path(readyFile+".before")); err != nil {
		return err
	}
	if err := s.Management().Remove(ctx); err != nil {
		return err
	}
	if err := os.RemoveAll(s.path("kubectl-cache")); err != nil {
		return err
	}
	if err := s.startManagement(ctx); err != nil {
		return err
	}
	return os.Rename(s.path(readyFile+".before"), s.path(readyFile))
}
