package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	managementKubeconfig = "management.kubeconfig"
	tenantKubeconfig     = "demo.kubeconfig"
)

// handOver fills dir with kubeconfigs that work outside the sandbox, and with
// copies of the programs, because a user of sudo cannot read root's cache.
func handOver(s *sandbox.Sandbox, dir, proxyURL string, tenant []byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := giveToUser(dir); err != nil {
		return err
	}
	write := func(name string, content []byte, mode fs.FileMode) error {
		path := filepath.Join(dir, name)
		if err := cache.WriteFile(path, content, mode); err != nil {
			return err
		}
		return giveToUser(path)
	}

	management, err := os.ReadFile(s.Kubeconfig())
	if err != nil {
		return err
	}
	for name, kubeconfig := range map[string][]byte{managementKubeconfig: management, tenantKubeconfig: tenant} {
		proxied, err := withProxy(kubeconfig, proxyURL)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := write(name, proxied, 0o600); err != nil {
			return err
		}
	}
	for _, name := range []string{"kubectl", "berth"} {
		content, err := os.ReadFile(s.Tool(name))
		if err != nil {
			return err
		}
		if err := write(name, content, 0o755); err != nil {
			return err
		}
	}
	return nil
}

// giveToUser hands a file to the user who ran sudo, if there is one.
func giveToUser(path string) error {
	if os.Getenv("SUDO_USER") == "" {
		return nil
	}
	uid, uidErr := strconv.Atoi(os.Getenv("SUDO_UID"))
	gid, gidErr := strconv.Atoi(os.Getenv("SUDO_GID"))
	if err := errors.Join(uidErr, gidErr); err != nil {
		return fmt.Errorf("read SUDO_UID and SUDO_GID: %w; set them, or unset SUDO_USER", err)
	}
	return os.Lchown(path, uid, gid)
}

func withProxy(kubeconfig []byte, proxyURL string) ([]byte, error) {
	var config map[string]any
	if err := yaml.Unmarshal(kubeconfig, &config); err != nil {
		return nil, err
	}
	entries, _ := config["clusters"].([]any)
	if len(entries) == 0 {
		return nil, errors.New("the kubeconfig names no cluster")
	}
	for _, entry := range entries {
		named, _ := entry.(map[string]any)
		cluster, ok := named["cluster"].(map[string]any)
		if !ok {
			return nil, errors.New("the kubeconfig has an entry in clusters without a cluster")
		}
		cluster["proxy-url"] = proxyURL
	}
	return yaml.Marshal(config)
}
