package program

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"berth.dev/berth/integration/internal/cache"
)

// lastMinorOfConda is the newest that conda-forge has. Later ones are built from source.
const lastMinorOfConda = 34

var (
	kubernetesPrograms = []string{
		"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "kubeadm", "kubectl",
	}
	versionPattern = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
	official       = sites{kubernetes: "https://dl.k8s.io", helm: "https://get.helm.sh"}
)

// Kubernetes returns a folder with the server, node and client programs of a
// version, written as "1.34.3" or "v1.34.3".
func Kubernetes(ctx context.Context, version string) (string, error) {
	number, err := numberOf(version)
	if err != nil {
		return "", err
	}
	return cache.Entry(ctx, releaseKey("kubernetes", number), func(dir string) error {
		if hasMicromamba() && utilversion.MustParse(number).Minor() > lastMinorOfConda {
			var packages []string
			for _, name := range kubernetesPrograms {
				packages = append(packages, kubernetesModule+"/cmd/"+name)
			}
			return fromSource(ctx, dir, number, "build", packages...)
		} else if hasMicromamba() {
			return fromConda(ctx, dir, kubernetesPrograms, "kubernetes-server="+number, "kubernetes-client="+number)
		}
		return official.fetchKubernetes(ctx, dir, number, kubernetesPrograms...)
	})
}

// Kubelet returns the path of a version's kubelet. It fetches that program alone,
// and nothing if Kubernetes has already fetched the version.
func Kubelet(ctx context.Context, version string) (string, error) {
	number, err := numberOf(version)
	if err != nil {
		return "", err
	}
	path, err := cache.Path(releaseKey("kubernetes", number), "kubelet")
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	dir, err := cache.Entry(ctx, releaseKey("kubelet", number), func(dir string) error {
		if hasMicromamba() && utilversion.MustParse(number).Minor() > lastMinorOfConda {
			return fromSource(ctx, dir, number, "build", kubernetesModule+"/cmd/kubelet")
		} else if hasMicromamba() {
			return fromConda(ctx, dir, []string{"kubelet"}, "kubernetes-node="+number)
		}
		return official.fetchKubernetes(ctx, dir, number, "kubelet")
	})
	return filepath.Join(dir, "kubelet"), err
}

func numberOf(version string) (string, error) {
	number := strings.TrimPrefix(version, "v")
	if !versionPattern.MatchString(number) {
		return "", fmt.Errorf("%q is not a full Kubernetes version; write one such as v%s", version, KubernetesVersion)
	}
	return number, nil
}

// Helm returns the path of helm.
func Helm(ctx context.Context) (string, error) {
	dir, err := cache.Entry(ctx, releaseKey("helm", HelmVersion), func(dir string) error {
		if hasMicromamba() {
			return fromConda(ctx, dir, []string{"helm"}, "kubernetes-helm="+HelmVersion)
		}
		return official.fetchHelm(ctx, dir)
	})
	return filepath.Join(dir, "helm"), err
}

func releaseKey(name, version string) string {
	return fmt.Sprintf("programs/%s-%s-%s-%s", name, version, runtime.GOOS, runtime.GOARCH)
}
