//go:build apiserver

package storeproxy

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"berth.dev/berth/service/internal/store/storekey"
)

// process is "berth store-proxy", with mutual TLS on both sides.
type process struct {
	*replica
	command *exec.Cmd
}

func startProcess(t testing.TB, store *testStore, address string) *process {
	files, health := t.TempDir(), freeAddress(t)
	writeFiles(t, filepath.Join(files, "proxy"), storekey.ProxyUser)
	writeFiles(t, filepath.Join(files, "store"), "root")
	command := exec.CommandContext(t.Context(), os.Args[0], "store-proxy",
		"--files", files, "--endpoints", store.secureURL, "--listen", address, "--health-listen", health)
	command.Stderr, command.Cancel = os.Stderr, func() error { return command.Process.Signal(syscall.SIGTERM) }
	must(t, command.Start())
	p := &process{command: command, replica: &replica{address: address, stop: sync.OnceFunc(func() {
		_, _ = command.Cancel(), command.Wait() // ProcessState says how it ended.
	})}}
	t.Cleanup(p.stop)
	eventually(t, func() error {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+health+"/readyz", nil)
		response, err := http.DefaultClient.Do(request)
		if err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return err
	})
	return p
}

func TestAPIProcessStopsWithoutFailingARequest(t *testing.T) {
	store := startEtcd(t)
	first, second := startProcess(t, store, freeAddress(t)), startProcess(t, store, freeAddress(t))
	store.replicas = []*replica{first.replica, second.replica}
	tr := startTraffic(t, store.add(t, "blue", ampleQuota))
	first.stop()
	expect(t, 0, first.command.ProcessState.ExitCode())
	tr.check(t)
}
