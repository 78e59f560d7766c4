//go:build e2e

package sandbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

const countBoots = `[Service]
Type=oneshot
ExecStart=/bin/sh -c 'echo boot >>/opt/boots'
[Install]
WantedBy=multi-user.target
`

func TestMachine(t *testing.T) {
	ctx := t.Context()
	const name = "sandbox-machine"
	before := machineState(t)
	must(t, sandbox.PrepareMachines(ctx))
	s, err := sandbox.Up(ctx, "e2e")
	must(t, err)
	host, err := s.StartMachine(ctx, name)
	must(t, err)
	t.Cleanup(func() { must(t, host.Remove(context.WithoutCancel(ctx))) })
	expect := func(want, script string) {
		t.Helper()
		eventually(t, time.Minute, want, func() (string, error) { return host.Run(ctx, "sh", "-c", script) })
	}

	expect("running", "systemctl is-system-running")
	expect("none", "command -v kubeadm || command -v kubelet || echo none")
	expect(sandbox.KonnectivityAgentImage, "ctr --namespace k8s.io images list --quiet")
	must(t, host.WriteFile(ctx, "/etc/systemd/system/count-boots.service", countBoots))
	expect("boot\n", "systemctl enable --now count-boots && cat /opt/boots")

	must(t, host.Kill(ctx))
	if _, err := s.StartHost(ctx, name, program.KubernetesVersion); err == nil {
		t.Fatal("a machine's disk was booted as a plain host")
	}
	_, err = s.StartMachine(ctx, name)
	must(t, err)
	expect("boot\nboot\n", "cat /opt/boots")
	expect("Finished count-boots", "journalctl --boot=-1 --unit=count-boots")

	if diff := cmp.Diff(before, machineState(t)); diff != "" {
		t.Errorf("the machine that runs the sandbox changed (-before +after):\n%s", diff)
	}
}
