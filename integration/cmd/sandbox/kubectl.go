package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// waitTimeout is for kubectl's own waits, so that it reports before it is killed.
const waitTimeout = 5 * time.Minute

// tenantKubectl reaches the tenant as the user will: from the machine's own
// network, with the files in the demo's folder.
type tenantKubectl struct {
	dir, cache string
}

func (k tenantKubectl) run(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout+time.Minute)
	defer cancel()
	flags := []string{"--kubeconfig", filepath.Join(k.dir, tenantKubeconfig), "--cache-dir", k.cache}
	cmd := exec.CommandContext(ctx, filepath.Join(k.dir, "kubectl"), append(flags, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	return stdoutOf(cmd, "kubectl "+strings.Join(args, " "))
}

func (k tenantKubectl) wait(ctx context.Context, object, state string) error {
	_, err := k.run(ctx, "", "wait", object, "--for="+state, "--timeout="+waitTimeout.String())
	return err
}

// stdoutOf runs cmd. An error holds what and the command's stderr.
func stdoutOf(cmd *exec.Cmd, what string) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", what, err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}
