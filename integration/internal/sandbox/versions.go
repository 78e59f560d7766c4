package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/program"
)

// versionsFile lists the Kubernetes versions that a sandbox's tenants can run.
const versionsFile = "versions.json"

// Prepare puts the programs and images of a Kubernetes version in the cache, so
// that StartHost, LoadKubernetes and UseKubelet need no network for it.
func Prepare(ctx context.Context, kubernetesVersion string) error {
	if err := installPackages(ctx, requirements); err != nil {
		return err
	}
	_, err := archivesOf(ctx, slices.Concat(managementImages, workerImages), kubernetesVersion)
	return err
}

// LoadKubernetes lets tenants run another Kubernetes version. The management host
// gets its images. Every worker, running or started later, gets its kube-proxy,
// which follows a tenant's control plane and not the worker's kubelet.
func (s *Sandbox) LoadKubernetes(ctx context.Context, version string) error {
	archives, err := archivesOf(ctx, managementImages, version)
	if err != nil {
		return err
	}
	kubeProxy, err := archivesOf(ctx, []imageSource{kubeProxyImage}, version)
	if err != nil {
		return err
	}
	if err := s.Management().importArchives(ctx, archives); err != nil {
		return err
	}
	// With the lock, a worker is either running by now or will read the record.
	unlock, err := cache.Lock(ctx, s.dir)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.recordVersion(version); err != nil {
		return err
	}
	hosts, err := s.Hosts()
	if err != nil {
		return err
	}
	var errs []error
	for _, host := range hosts {
		if host.number != managementNumber && host.Running() {
			errs = append(errs, host.importArchives(ctx, kubeProxy))
		}
	}
	return errors.Join(errs...)
}

func (s *Sandbox) versions() ([]string, error) {
	var versions []string
	err := load(s.path(versionsFile), &versions)
	if errors.Is(err, fs.ErrNotExist) {
		return []string{program.KubernetesVersion}, nil
	}
	return versions, err
}

func (s *Sandbox) recordVersion(version string) error {
	number := strings.TrimPrefix(version, "v")
	versions, err := s.versions()
	if err != nil || slices.Contains(versions, number) {
		return err
	}
	return store(s.path(versionsFile), append(versions, number))
}

// kubeProxyArchives returns kube-proxy of each version that tenants can run.
func (s *Sandbox) kubeProxyArchives(ctx context.Context) ([]string, error) {
	versions, err := s.versions()
	if err != nil {
		return nil, err
	}
	var all []string
	for _, version := range versions {
		archives, err := archivesOf(ctx, []imageSource{kubeProxyImage}, version)
		if err != nil {
			return nil, err
		}
		all = append(all, archives...)
	}
	return all, nil
}
