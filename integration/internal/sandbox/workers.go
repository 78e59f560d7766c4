package sandbox

import (
	"bytes"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/integration/internal/program"
)

// LoadNodeImage gives the management host, and any further ones, the image of nodes that are pods or microVMs,
// for the checkout's Berth and a Kubernetes version.
// Since nothing can be pulled, it also holds the images that the sandbox's other workers have, and kube-proxy of each version that has been loaded.
func (s *Sandbox) LoadNodeImage(ctx context.Context, kind nodeimage.Kind, version string, hosts ...*Host) error {
	binary, err := program.Berth(ctx)
	if err != nil {
		return err
	}
	archives, err := archivesOf(ctx, workerImages, version)
	kubeProxies, proxiesErr := s.kubeProxyArchives(ctx)
	if err := errors.Join(err, proxiesErr, cache.WriteFile(s.Tool("berth"), binary, 0o755)); err != nil {
		return err
	}
	var archive bytes.Buffer
	err = nodeimage.Image{
		Kind: kind, Repository: berthRepository, Tag: tagOf(binary), Berth: s.Tool("berth"), Version: version,
		Archives: sets.List(sets.New(archives...).Insert(kubeProxies...)),
	}.Write(ctx, &archive)
	for _, host := range append(hosts, s.Management()) {
		if err == nil {
			err = host.importImage(ctx, bytes.NewReader(archive.Bytes()))
		}
	}
	return err
}
