package node

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/internal/yamllimit"
)

type object = map[string]any

func kubeletCommand(config nodeprotocol.Config) []string {
	return []string{
		"kubelet", "--config=" + kubeletConfig, "--kubeconfig=" + kubeconfigFile,
		"--hostname-override=" + config.Name, "--node-ip=" + config.Address.Addr().String(), "--node-labels=" + labels.Set(config.Labels).String(),
	}
}

func writeKubeletConfig(published string, config nodeprotocol.Config, size capacity) error {
	uids, _ := os.ReadFile("/proc/self/uid_map") // Without the file, the kernel has no user namespaces.
	content, err := kubeletConfiguration(published, config, size, len(uids) > 0 && !bytes.Contains(uids, []byte("4294967295")))
	if err != nil {
		return err
	}
	return write(kubeletConfig, content)
}

// kubeletConfiguration puts the tenant's published configuration between defaults for this kind of node, and what the node cannot work without.
func kubeletConfiguration(published string, config nodeprotocol.Config, size capacity, userNamespace bool) ([]byte, error) {
	merged := object{
		// The disk may be a folder of a fuller file system, and an image from "berth load" cannot be pulled again.
		"imageGCHighThresholdPercent": 100,
		"evictionHard":                object{"memory.available": "100Mi", "nodefs.available": "256Mi", "imagefs.available": "256Mi"},
		"kubeReserved":                object{"memory": "200Mi", "cpu": fmt.Sprint(size.cpus()*1000-size.milliCPUs, "m")},
	}
	var tenants object
	if _, err := yamllimit.Settings.Check([]byte(published)); err != nil || yaml.Unmarshal([]byte(published), &tenants) != nil || len(tenants) == 0 {
		return nil, errors.New("the tenant's kube-system/kubelet-config holds no kubelet configuration")
	}
	maps.Copy(merged, tenants)
	maps.Copy(merged, object{
		"containerRuntimeEndpoint": runtimeSocket,
		"cgroupDriver":             "cgroupfs",
		"failCgroupV1":             false,
		"failSwapOn":               false,
		"oomScoreAdj":              0,
		"resolvConf":               "/etc/resolv.conf",
		"registerWithTaints":       config.Taints,
	})
	if size != (capacity{}) {
		// A pod has a share of the management node's CPUs and memory, and none to give to one container alone.
		maps.Copy(merged, object{"cpuManagerPolicy": "none", "memoryManagerPolicy": "None", "topologyManagerPolicy": "none", "reservedSystemCPUs": ""})
	}
	if userNamespace {
		gates, _ := merged["featureGates"].(object)
		merged["featureGates"] = object{"KubeletInUserNamespace": true}
		maps.Copy(merged["featureGates"].(object), gates)
	}
	return yaml.Marshal(merged)
}

// hasServingCertificate is true once the kubelet can answer for logs and exec.
func hasServingCertificate() bool {
	var config struct{ ServerTLSBootstrap bool }
	content, err := os.ReadFile(kubeletConfig)
	if errors.Join(err, yaml.Unmarshal(content, &config)) != nil {
		return false
	}
	_, err = os.Stat(certDir + "/kubelet-server-current.pem")
	return err == nil || !config.ServerTLSBootstrap
}
