package sandbox

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/cgroup"
	"berth.dev/berth/integration/internal/process"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
)

// StartHost starts a worker whose kubelet waits for kubeadm. The version is
// written as "v1.34.3" or "1.34.3". A killed host boots again with its disk and
// its address, and a running one is an error.
//
// A version that is not in the cache must be downloaded, which cannot be done
// from Inside: call Prepare first.
func (s *Sandbox) StartHost(ctx context.Context, name, kubernetesVersion string) (*Host, error) {
	system, err := shellSystem(ctx, kubernetesVersion)
	if err != nil {
		return nil, err
	}
	return s.startWorker(ctx, name, kubernetesVersion, system)
}

// system is what a host boots.
type system struct {
	// script is the file of config that boots it.
	script string
	// args follow those that every script gets.
	args []string
	// init is the command that runs the script as its child, unless the script is the first process.
	init []string
	// ready is a command that succeeds on the host once containerd answers.
	ready []string
}

// shellSystem has the machine's own programs, a version of Kubernetes, and a loop for a service manager.
func shellSystem(ctx context.Context, kubernetesVersion string) (system, error) {
	programs, err := program.Kubernetes(ctx, kubernetesVersion)
	return system{
		script: "host.sh",
		args:   []string{programs, cniDir()},
		init:   []string{"tini-static", "--"},
		ready:  []string{"test", "-S", "/run/containerd/containerd.sock"},
	}, err
}

func (s *Sandbox) startWorker(ctx context.Context, name, kubernetesVersion string, system system) (*Host, error) {
	if err := checkName("host", name); err != nil {
		return nil, err
	}
	archives, err := archivesOf(ctx, workerImages, kubernetesVersion)
	if err != nil {
		return nil, err
	}
	unlock, err := cache.Lock(ctx, s.dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if !s.daemon(gatewayDaemon).Running() {
		return nil, s.errNotRunning()
	}
	hosts, err := s.Hosts()
	if err != nil {
		return nil, err
	}
	number, err := numberFor(name, hosts)
	if err != nil {
		return nil, err
	}
	host := s.host(name, number)
	if host.Running() {
		return nil, fmt.Errorf("host %s of sandbox %s is already running; kill or remove it first", name, s.Name)
	}
	proxies, err := s.kubeProxyArchives(ctx)
	if err != nil {
		return nil, err
	}
	archives = slices.Compact(slices.Sorted(slices.Values(append(archives, proxies...))))
	if err := host.boot(ctx, system, archives); err != nil {
		return nil, err
	}
	return host, nil
}

// numberFor returns the number that the named host has, or else the lowest free one.
func numberFor(name string, hosts []*Host) (int, error) {
	if i := slices.IndexFunc(hosts, func(h *Host) bool { return h.Name == name }); i >= 0 {
		return hosts[i].number, nil
	}
	for number := managementNumber + 1; number <= lastNumber; number++ {
		if !slices.ContainsFunc(hosts, func(h *Host) bool { return h.number == number }) {
			return number, nil
		}
	}
	return 0, fmt.Errorf("no address in %s is left for host %s; remove another host", hostRange, name)
}

// boot returns when containerd answers and has the images.
func (h *Host) boot(ctx context.Context, system system, archives []string) error {
	last, err := h.state()
	if err != nil {
		return err
	}
	if last.Script != "" && last.Script != system.script {
		return fmt.Errorf("the disk of host %s was made by %s, and %s cannot boot it; remove the host first", h.Name, last.Script, system.script)
	}
	progress.Printf("Starting host %s at %s", h.Name, h.IP)
	// A host that died by itself has left its control groups behind.
	if err := h.Kill(ctx); err != nil {
		return err
	}
	// The digest keeps apart sandboxes of one name in different caches.
	name := fmt.Sprintf("berth-%s-%s-%s", h.sandbox.Name, h.Name, cache.Digest([]byte(h.path())))
	group, err := cgroup.Place(os.DirFS("/"), name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(h.path(), 0o700); err != nil {
		return err
	}
	for _, script := range []string{"steps.sh", system.script} {
		if err := os.WriteFile(h.path(script), []byte(h.sandbox.render(script)), 0o600); err != nil {
			return err
		}
	}

	state := hostState{Number: h.number, Script: system.script, Cgroup: group}
	daemon := process.Daemon{
		// These namespaces are made here, and not with the others, because a cgroup
		// namespace's root is the group that its maker is in at that moment.
		Args: slices.Concat([]string{"unshare", "--cgroup", "--mount", "--propagation=private", "--mount-proc"}, system.init,
			[]string{"/bin/sh", h.path(system.script), h.Name, h.IP, podRange(h.number), h.path(), strconv.FormatBool(group.Unified)},
			system.args),
		Env:      hostEnv(),
		Log:      h.path("boot.log"),
		Isolated: true,
	}
	err = daemon.Start(ctx, func(id process.ID) error {
		state.Init = id
		if err := store(h.path("host.json"), state); err != nil {
			return err
		}
		if err := group.Add(id.PID); err != nil {
			return err
		}
		return h.plug(ctx, id.PID)
	})
	if err == nil {
		err = awaitDaemon(ctx, state.Init, daemon.Log, func(ctx context.Context) error {
			_, err := h.Run(ctx, system.ready...)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("boot host %s: %w", h.Name, err)
	}
	return h.importArchives(ctx, archives)
}
