// Package program fetches and builds the programs that tests run, and keeps
// them in the cache. Nothing here needs root.
package program

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"berth.dev/berth/integration/internal/cache"
)

// The versions that the sandbox runs. Those of etcd, CoreDNS and Konnectivity name
// images, and must match the modules in integration/tools.
const (
	KubernetesVersion   = "1.34.3"
	HelmVersion         = "4.2.0"
	EtcdVersion         = "3.6.17"
	CoreDNSVersion      = "1.14.6"
	KonnectivityVersion = "0.36.0"
)

// Assets returns one folder that holds etcd, kube-apiserver, kubectl and helm,
// as KUBEBUILDER_ASSETS expects. It holds rclone too, unless there is no way to
// get it; only the tests of backups then fail.
func Assets(ctx context.Context) (string, error) {
	kubernetes, err := Kubernetes(ctx, KubernetesVersion)
	if err != nil {
		return "", err
	}
	helm, err := Helm(ctx)
	if err != nil {
		return "", err
	}
	etcd, err := Tool(ctx, "etcd")
	if err != nil {
		return "", err
	}
	paths := []string{etcd, helm, filepath.Join(kubernetes, "kube-apiserver"), filepath.Join(kubernetes, "kubectl")}
	if rclone, err := Rclone(ctx); err == nil {
		paths = append(paths, rclone)
	} else if hasMicromamba() {
		return "", err
	}
	key := "programs/assets-" + cache.Digest([]byte(strings.Join(paths, "\n")))
	return cache.Entry(ctx, key, func(dir string) error {
		for _, path := range paths {
			if err := os.Symlink(path, filepath.Join(dir, filepath.Base(path))); err != nil {
				return err
			}
		}
		return nil
	})
}
