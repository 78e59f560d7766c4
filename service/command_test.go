package service

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/flag"
)

func TestCommandRefusesToStart(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("BERTH_KUBECONFIG", "")
	for want, args := range map[string][]string{
		"--kubeconfig must name the management cluster": {},
		"--kubeconfig: ":               {"--kubeconfig", filepath.Join(t.TempDir(), "absent")},
		"--workers must be at least 1": {"--workers=0"},
		`unknown command "now"`:        {"now"},
	} {
		command := NewCommand()
		command.SetArgs(args)
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		if err := command.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestRunRefusesAURLAsTheEndpointHost(t *testing.T) {
	err := run(t.Context(), nil, flag.Operator{Listen: "127.0.0.1:0", EndpointHost: "https://example.com:6443"})
	if err == nil || !strings.Contains(err.Error(), "--endpoint-host must be") {
		t.Errorf("got %v", err)
	}
}
