//go:build e2e

// Package sandbox_test tests the sandbox itself. Unlike the other suites it stays
// on the machine's own network, in order to see that nothing there changes.
package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

// TestMain lets the test binary stand in for a Go program that looks up a name.
func TestMain(m *testing.M) {
	if sandbox.Inside() && len(os.Args) == 3 && os.Args[1] == "lookup" {
		addresses, err := net.DefaultResolver.LookupHost(context.Background(), os.Args[2])
		fmt.Println(addresses, err)
		return
	}
	m.Run()
}

func TestSandbox(t *testing.T) {
	before := machineState(t)
	s, err := sandbox.Up(t.Context(), "e2e")
	must(t, err)

	t.Run("host", func(t *testing.T) { testHost(t, s) })
	t.Run("cluster", func(t *testing.T) { testCluster(t, s) })
	t.Run("machine is unchanged", func(t *testing.T) {
		if diff := cmp.Diff(before, machineState(t)); diff != "" {
			t.Errorf("(-before +after):\n%s", diff)
		}
	})
}

func testHost(t *testing.T, s *sandbox.Sandbox) {
	ctx := t.Context()
	const name, file = "sandbox-test", "/etc/sandbox-test"
	hosts, err := s.Hosts()
	must(t, err)
	for _, leftover := range hosts {
		if leftover.Name == name {
			must(t, leftover.Remove(ctx))
		}
	}
	start := func() *sandbox.Host {
		host, err := s.StartHost(ctx, name, program.KubernetesVersion)
		must(t, err)
		t.Cleanup(func() { must(t, host.Remove(context.WithoutCancel(ctx))) })
		return host
	}
	host := start()
	expectReachable := func(when string, want bool) {
		t.Helper()
		in := s.Command(ctx, "busybox", "ping", "-c1", "-W2", host.IP).Run()
		_, out := host.Run(ctx, "busybox", "ping", "-c1", "-W2", s.Management().IP)
		if (in == nil) != want || (out == nil) != want {
			t.Fatalf("%s: want reachable=%t, got %v inwards and %v outwards", when, want, in, out)
		}
	}

	expectReachable("after the start", true)
	if got, err := host.Run(ctx, "kubeadm", "version", "-o", "short"); got != "v"+program.KubernetesVersion+"\n" {
		t.Errorf("kubeadm version = %q, %v", got, err)
	}
	if _, err := s.StartHost(ctx, name, program.KubernetesVersion); err == nil {
		t.Error("a running host was started again")
	}
	must(t, host.WriteFile(ctx, file, "kept"))
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the host's %s is on the machine: %v", file, err)
	}

	must(t, host.CutOff(ctx))
	expectReachable("when cut off", false)
	must(t, host.Reconnect(ctx))
	expectReachable("when reconnected", true)

	must(t, host.Kill(ctx))
	expectReachable("when killed", false)
	if again := start(); again.IP != host.IP {
		t.Errorf("the address changed from %s to %s", host.IP, again.IP)
	}
	expectReachable("after the restart", true)
	if got, err := host.Run(ctx, "cat", file); got != "kept" {
		t.Errorf("after the restart, %s = %q, %v", file, got, err)
	}

	must(t, host.Remove(ctx))
	expectReachable("when removed", false)
	_, err = start().Run(ctx, "test", "!", "-e", file)
	must(t, err)
}

// machineState returns the machine's interfaces, routes, sysctls and name settings.
func machineState(t *testing.T) map[string]string {
	t.Helper()
	state := sysctls(t)
	interfaces, err := net.Interfaces()
	must(t, err)
	for _, link := range interfaces {
		addresses, err := link.Addrs()
		must(t, err)
		state["interface "+link.Name] = fmt.Sprint(link.Flags, addresses)
	}
	for _, path := range []string{"/proc/net/route", "/proc/self/mounts", "/etc/hosts", "/etc/resolv.conf"} {
		content, err := os.ReadFile(path)
		must(t, err)
		state[path] = string(content)
	}
	return state
}

// sysctls leaves out what cannot be set or read, and the counter of process IDs.
func sysctls(t *testing.T) map[string]string {
	t.Helper()
	values := map[string]string{}
	must(t, filepath.WalkDir("/proc/sys", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := entry.Info(); err == nil && info.Mode() == 0o644 {
			if value, err := os.ReadFile(path); err == nil {
				values[path] = string(value)
			}
		}
		return nil
	}))
	maps.DeleteFunc(values, func(path, _ string) bool { return strings.HasSuffix(path, "/ns_last_pid") })
	for _, path := range []string{"/proc/sys/net/ipv4/ip_forward", "/proc/sys/vm/overcommit_memory"} {
		if values[path] == "" {
			t.Fatalf("%s was not read", path)
		}
	}
	return values
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until what observe returns contains want.
func eventually(t *testing.T, timeout time.Duration, want string, observe func() (string, error)) {
	t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(200 * time.Millisecond) {
		got, err := observe()
		if strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: got %q and error %v, want %q", timeout, got, err, want)
		}
	}
}
