package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth.dev/berth/integration/internal/program"
)

// insideVariable holds the sandbox's folder in every process started by Command.
const insideVariable = "BERTH_SANDBOX_DIR"

// Inside reports whether this process was started through Command.
func Inside() bool {
	return os.Getenv(insideVariable) != ""
}

// Kubeconfig returns the path of the management cluster's admin kubeconfig. It
// works on the sandbox's network.
func (s *Sandbox) Kubeconfig() string {
	return s.path("kubeconfig")
}

// Tool returns the path of kubectl, helm, etcd or kube-apiserver, or of the berth
// that InstallBerth last built.
func (s *Sandbox) Tool(name string) string {
	return s.path("bin", name)
}

func (s *Sandbox) linkTools(ctx context.Context) error {
	assets, err := program.Assets(ctx)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(assets)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.path("bin"), 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Symlink(filepath.Join(assets, entry.Name()), s.Tool(entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// Command returns a command that runs on the sandbox's network and uses its DNS,
// with KUBECONFIG set and the tools first on PATH. It sees the machine's files.
// To add to its environment, append to its Env. Down kills it if it still runs.
func (s *Sandbox) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	const script = `mount -n --bind "$1" /etc/resolv.conf && shift && exec "$@"`
	enter := []string{"unshare", "--mount", "--propagation=slave", "/bin/sh", "-c", script, "sandbox", s.path("resolv.conf"), name}
	cmd := s.onGateway(ctx, append(enter, args...)...)
	cmd.Env = append(withoutProxies(os.Environ()),
		s.insideEntry(),
		// The cache's default place depends on variables that a test may change.
		"BERTH_CACHE="+filepath.Dir(filepath.Dir(s.dir)),
		"KUBECONFIG="+s.Kubeconfig(),
		"KUBECACHEDIR="+s.path("kubectl-cache"),
		"PATH="+s.path("bin")+":"+os.Getenv("PATH")+":"+systemPath,
	)
	return cmd
}

// Kubectl runs kubectl against the management cluster, and returns its stdout.
func (s *Sandbox) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := s.Command(ctx, "kubectl", args...)
	cmd.Stdin = strings.NewReader(stdin)
	return output(cmd, "kubectl "+strings.Join(args, " "))
}

func (s *Sandbox) insideEntry() string {
	return insideVariable + "=" + s.dir
}

// onGateway returns a command that runs in the gateway's network namespace.
func (s *Sandbox) onGateway(ctx context.Context, args ...string) *exec.Cmd {
	gateway := s.daemon(gatewayDaemon)
	enter := []string{"--target", strconv.Itoa(gateway.PID), "--net", "--"}
	cmd := exec.CommandContext(ctx, systemProgram("nsenter"), append(enter, args...)...)
	cmd.Env = []string{"PATH=" + systemPath}
	if !gateway.Running() {
		cmd.Err = s.errNotRunning()
	}
	return cmd
}

// withoutProxies drops the machine's proxy settings, which lead nowhere from inside.
func withoutProxies(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), "=")
		return name == "http_proxy" || name == "https_proxy" || name == "all_proxy"
	})
}

// output runs cmd and returns its stdout. An error holds what and the command's stderr.
func output(cmd *exec.Cmd, what string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// A child that the command leaves behind must not keep the caller waiting.
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w: %s", what, err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}
