package e2e

import (
	"context"
	"testing"

	"berth.dev/berth/integration/internal/sandbox"
)

// Machine is like Worker, for a host that boots systemd and has no kubeadm or kubelet. It needs Suite.Machines.
// A test that fails logs the end of the agent's and the kubelet's journal.
func Machine(t testing.TB, name string) *sandbox.Host {
	t.Helper()
	host, err := Sandbox.StartMachine(t.Context(), name)
	Must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			for _, unit := range []string{"berth-agent", "kubelet"} {
				out, err := host.Run(context.Background(), "journalctl", "--no-pager", "--lines=40", "--unit="+unit)
				t.Logf("journal of %s on %s (%v):\n%s", unit, name, err, out)
			}
		}
		Must(t, host.Remove(context.Background()))
	})
	Must(t, host.HideFromManagement(t.Context()))
	return host
}
