package sandbox

import (
	"context"
	"fmt"
	"os"
	"strings"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
)

const (
	volumeCount = 64
	volumeDir   = "/var/lib/volumes"
)

func (s *Sandbox) startManagement(ctx context.Context) error {
	archives, err := archivesOf(ctx, managementImages, program.KubernetesVersion)
	if err != nil {
		return err
	}
	system, err := shellSystem(ctx, program.KubernetesVersion)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.Management().boot(ctx, system, archives); err != nil {
		return err
	}
	progress.Printf("Starting Kubernetes %s with kubeadm", program.KubernetesVersion)
	if err := s.runKubeadm(ctx); err != nil {
		return err
	}
	progress.Printf("Starting DNS and storage")
	if err := s.addVolumes(ctx); err != nil {
		return err
	}
	if _, err := s.Kubectl(ctx, s.render("dns.yaml"), "create", "--validate=false", "--filename=-"); err != nil {
		return err
	}
	// An answer from the Service's address shows that the node, the controllers,
	// the scheduler, the pod network, kube-proxy and DNS all work.
	return await(ctx, startTimeout, func(ctx context.Context) error {
		const name = "kubernetes.default.svc.cluster.local"
		_, err := output(s.Command(ctx, "busybox", "timeout", "1", "busybox", "nslookup", "-type=a", name, clusterDNSIP), "look up "+name)
		return err
	})
}

func (s *Sandbox) runKubeadm(ctx context.Context) error {
	host := s.Management()
	files := map[string]string{"/etc/kubeadm/config.yaml": s.render("kubeadm.yaml")}
	for _, component := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		files["/etc/kubeadm/patches/"+component+"+json.yaml"] = s.render("probes.yaml")
	}
	for path, content := range files {
		if err := host.WriteFile(ctx, path, content); err != nil {
			return err
		}
	}
	log, err := host.Run(ctx, "kubeadm", "init", "--config=/etc/kubeadm/config.yaml")
	if err := os.WriteFile(s.path("kubeadm.log"), []byte(log), 0o600); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	kubeconfig, err := host.Run(ctx, "cat", "/etc/kubernetes/admin.conf")
	if err != nil {
		return err
	}
	return cache.WriteFile(s.Kubeconfig(), []byte(kubeconfig), 0o600)
}

func (s *Sandbox) addVolumes(ctx context.Context) error {
	mkdir := []string{"mkdir", "-p"}
	for n := range volumeCount {
		mkdir = append(mkdir, fmt.Sprintf("%s/local-%d", volumeDir, n))
	}
	if _, err := s.Management().Run(ctx, mkdir...); err != nil {
		return err
	}
	_, err := s.Kubectl(ctx, s.render("storage.yaml"), "create", "--validate=false", "--filename=-")
	return err
}

// RecycleVolumes empties the sandbox's volumes whose claims have been deleted, and
// offers them again. Up does this to a sandbox that it finds running.
func (s *Sandbox) RecycleVolumes(ctx context.Context) error {
	released, err := s.Kubectl(ctx, "", "get", "persistentvolumes", "--selector=berth.dev/sandbox",
		`--output=jsonpath={.items[?(@.status.phase=="Released")].metadata.name}`)
	if err != nil {
		return err
	}
	for _, name := range strings.Fields(released) {
		if _, err := s.Management().Run(ctx, "sh", "-c", `rm -rf "$1" && mkdir "$1"`, "sh", volumeDir+"/"+name); err != nil {
			return err
		}
		if _, err := s.Kubectl(ctx, "", "patch", "persistentvolume", name, `--patch={"spec":{"claimRef":null}}`); err != nil {
			return err
		}
	}
	return nil
}
