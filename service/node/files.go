package node

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"berth.dev/berth/internal/atomicfile"
	"berth.dev/berth/internal/nodeprotocol"
)

// The node's files. Those below /etc/kubernetes and /var/lib are on its disk.
const (
	kubeconfigFile = "/etc/kubernetes/kubelet.conf"
	caFile         = "/etc/kubernetes/pki/ca.crt"
	manifestsDir   = "/etc/kubernetes/manifests"
	claimFile      = "/etc/kubernetes/berth-claim"
	trustFile      = "/etc/kubernetes/berth-trust"
	kubeletDir     = "/var/lib/kubelet"
	certDir        = kubeletDir + "/pki"
	kubeletConfig  = kubeletDir + "/config.yaml"
	volumesDir     = "/var/lib/berth/volumes"
	mirrorsDir     = "/etc/containerd/certs.d"
	// cniFile comes after those of other CNIs, since containerd takes the first.
	cniFile = "/etc/cni/net.d/99-berth.conflist"
)

// write replaces a file in one step, unless it has that content.
func write(path string, content []byte) error {
	if before, err := os.ReadFile(path); err == nil && bytes.Equal(before, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, bytes.NewReader(content), 0o600)
}

// holds reports whether a file has a text. One that is missing has none.
func holds(path, text string) bool {
	content, _ := os.ReadFile(path)
	return string(content) == text
}

// writeIdentity names the machine. /etc/resolv.conf and /etc/hosts are mounts, which cannot be replaced.
func writeIdentity(config nodeprotocol.Config) error {
	id := sha256.Sum256([]byte(config.ClaimID))
	return errors.Join(
		os.WriteFile("/proc/sys/kernel/hostname", []byte(config.Name), 0o644),
		os.WriteFile("/etc/resolv.conf", fmt.Appendln(nil, "nameserver", nodeprotocol.DNS), 0o644),
		writeHosts(config),
		os.WriteFile("/etc/machine-id", fmt.Appendf(nil, "%x\n", id[:16]), 0o644),
		os.MkdirAll(manifestsDir, 0o755),
	)
}

// writeHosts writes the file of which each pod on the node's own network gets a copy.
func writeHosts(config nodeprotocol.Config) error {
	text := fmt.Sprintf("127.0.0.1 localhost\n%s %s\n", config.Address.Addr(), config.Name)
	for _, name := range slices.Sorted(maps.Keys(config.Aliases)) {
		text += fmt.Sprintln(config.Aliases[name], name)
	}
	if holds("/etc/hosts", text) {
		return nil
	}
	return os.WriteFile("/etc/hosts", []byte(text), 0o644)
}

// mirrorMark begins the files that writeMirrors may remove. A tenant may add others.
const mirrorMark = "# Written by Berth.\n"

// writeMirrors needs no restart: containerd reads the files at each pull, and tries the registry itself after its mirror.
func writeMirrors(dir string, given map[string]string) error {
	mirrors, err := nodeprotocol.Mirrors(given)
	if err != nil {
		return fmt.Errorf("the list of mirrors %w", err)
	}
	existing, err := filepath.Glob(filepath.Join(dir, "*", "hosts.toml"))
	for _, path := range existing {
		if content, _ := os.ReadFile(path); bytes.HasPrefix(content, []byte(mirrorMark)) && mirrors[filepath.Base(filepath.Dir(path))] == "" {
			err = errors.Join(err, os.Remove(path))
		}
	}
	for registry, url := range mirrors {
		content := fmt.Appendf(nil, "%s[host.%q]\ncapabilities = [\"pull\", \"resolve\"]\n", mirrorMark, url)
		err = errors.Join(err, write(filepath.Join(dir, registry, "hosts.toml"), content))
	}
	return err
}
