package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	workerName = "worker"
	workerNode = "node/" + workerName

	helloManifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: hello, namespace: default}
spec:
  selector:
    matchLabels: {app: hello}
  template:
    metadata:
      labels: {app: hello}
    spec:
      containers:
        - name: hello
          image: ` + sandbox.WorkloadImage + `
          args: [serve]
          readinessProbe:
            httpGet: {port: 8080}
            periodSeconds: 2
`
)

// joinWorker returns when the tenant has a Ready worker. It keeps one that is
// Ready, and replaces one in any other state.
func joinWorker(ctx context.Context, s *sandbox.Sandbox, kubectl tenantKubectl) error {
	ready, err := kubectl.run(ctx, "", "get", workerNode, "--ignore-not-found",
		`--output=jsonpath={.status.conditions[?(@.type=="Ready")].status}`)
	if err != nil {
		return err
	}
	hosts, err := s.Hosts()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(hosts, func(h *sandbox.Host) bool { return h.Name == workerName }); i >= 0 {
		if ready == "True" && hosts[i].Running() {
			progress.Printf("Host %s has joined", workerName)
			return nil
		}
		if err := hosts[i].Remove(ctx); err != nil {
			return err
		}
	}
	// kubeadm refuses the name of a Node that still looks Ready.
	if _, err := kubectl.run(ctx, "", "delete", workerNode, "--ignore-not-found"); err != nil {
		return err
	}
	host, err := s.StartHost(ctx, workerName, program.KubernetesVersion)
	if err != nil {
		return err
	}
	if err := runJoinCommand(ctx, s, host); err != nil {
		return err
	}
	// kubeadm can return before the kubelet has registered.
	for _, state := range []string{"create", "condition=Ready"} {
		if err := kubectl.wait(ctx, workerNode, state); err != nil {
			return fmt.Errorf("%w; read sandboxes/%s/hosts/%s/log/kubelet.log in the cache", err, demoName, workerName)
		}
	}
	return nil
}

func runJoinCommand(ctx context.Context, s *sandbox.Sandbox, host *sandbox.Host) error {
	progress.Printf("Joining it with the line from `berth join-command demo`")
	ctx, cancel := context.WithTimeout(ctx, tenantTimeout)
	defer cancel()
	printed, err := stdoutOf(s.Command(ctx, "berth", "join-command", "demo"), "berth join-command demo")
	if err != nil {
		return err
	}
	line, err := joinLine(printed)
	if err != nil {
		return err
	}
	_, err = host.Run(ctx, "sh", "-c", line)
	return err
}

func joinLine(printed string) (string, error) {
	line := strings.TrimSpace(printed)
	if !strings.HasPrefix(line, "kubeadm join ") || strings.Contains(line, "\n") {
		return "", errors.New("berth join-command did not print one line of kubeadm join; " +
			"see `go run ./integration/cmd/sandbox run demo -- berth join-command demo`")
	}
	// Preflight checks the machine, not the host.
	return line + " --ignore-preflight-errors=all", nil
}

func deployHello(ctx context.Context, kubectl tenantKubectl) error {
	progress.Printf("Running the Deployment hello")
	if _, err := kubectl.run(ctx, helloManifest, "apply", "--filename=-"); err != nil {
		return err
	}
	if err := kubectl.wait(ctx, "deployment/hello", "condition=Available"); err != nil {
		events, _ := kubectl.run(ctx, "", "events")
		return fmt.Errorf("%w; the tenant's events are:\n%s", err, events)
	}
	return nil
}
