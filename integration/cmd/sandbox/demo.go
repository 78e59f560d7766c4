package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	demoName = "demo"
	// demoFolder, in the checkout, holds what the user needs to reach the demo.
	demoFolder = ".demo"
)

//go:embed elsewhere.txt
var elsewhere string

func demo(ctx context.Context) error {
	if err := sandbox.Check(); err != nil {
		return fmt.Errorf("%w\n\n%s", err, strings.TrimSpace(elsewhere))
	}
	checkout, err := program.Checkout()
	if err != nil {
		return err
	}
	s, err := sandbox.Up(ctx, demoName)
	if err != nil {
		return err
	}
	if err := s.InstallBerth(ctx, "--set", "dataStore.replicas=1"); err != nil {
		return err
	}
	tenant, err := createTenant(ctx, s)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	proxyURL, err := s.StartProxy(ctx, self, proxyCommand)
	if err != nil {
		return err
	}
	dir := filepath.Join(checkout, demoFolder)
	if err := handOver(s, dir, proxyURL, tenant); err != nil {
		return fmt.Errorf("write %s: %w", dir, err)
	}

	kubectl := tenantKubectl{dir: dir, cache: filepath.Join(filepath.Dir(s.Kubeconfig()), "kubectl-cache")}
	if _, err := kubectl.run(ctx, "", "get", "namespaces"); err != nil {
		return fmt.Errorf("reach the tenant through %s: %w; run the demo again", proxyURL, err)
	}
	if err := joinWorker(ctx, s, kubectl); err != nil {
		return err
	}
	if err := deployHello(ctx, kubectl); err != nil {
		return err
	}
	fmt.Print(instructions(dir, proxyURL))
	return nil
}

func instructions(dir, proxyURL string) string {
	path := func(name string) string { return shellQuote(filepath.Join(dir, name)) }
	return fmt.Sprintf(`
The demo is running. "make demo-down" removes it.

The management cluster, and Berth's own commands:
  KUBECONFIG=%[3]s %[1]s get tenantclusters,pods --all-namespaces
  KUBECONFIG=%[3]s %[2]s describe demo

With a kubeconfig from "berth kubeconfig", put HTTPS_PROXY=%[5]s before kubectl.

The tenant cluster:
  %[1]s --kubeconfig %[4]s get nodes,pods
`, path("kubectl"), path("berth"), path(managementKubeconfig), path(tenantKubeconfig), proxyURL)
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-"
	if strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func demoDown(ctx context.Context) error {
	checkout, err := program.Checkout()
	if err != nil {
		return err
	}
	dir := filepath.Join(checkout, demoFolder)
	// Another user looks in another cache, and would find nothing to remove.
	if _, err := os.Stat(dir); err == nil && os.Geteuid() != 0 {
		return fmt.Errorf("the demo in %s was started by root; remove it the way it was started", dir)
	}
	if err := sandbox.Down(ctx, demoName); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
