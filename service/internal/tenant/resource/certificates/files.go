package certificates

import (
	"encoding/json"
	"slices"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/service/internal/pki"
	"berth.dev/berth/service/internal/tenant/document"
	"berth.dev/berth/service/internal/tenant/key"
)

// podFiles returns the content of the Secret that the pods mount.
func podFiles(keys pki.Bundle, etcdCA []byte) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range slices.Concat(key.APIServerFiles(), key.ControllerManagerFiles(), key.SchedulerFiles()) {
		files[name] = keys[name]
	}
	files[key.EtcdCAFile] = etcdCA
	for name, content := range map[string]document.Document{
		key.EncryptionConfigFile:                  encryptionConfig(keys[key.EncryptionKey]),
		key.SchedulerConfigFile:                   schedulerConfig(),
		key.KubeconfigFile(key.ControllerManager): localKubeconfig(key.ControllerManager),
		key.KubeconfigFile(key.Scheduler):         localKubeconfig(key.Scheduler),
	} {
		var err error
		if files[name], err = json.Marshal(content); err != nil {
			return nil, microerror.Mask(err)
		}
	}
	return files, nil
}

// encryptionConfig uses secretbox, since aesgcm ties a value to its key's path, and data can move between prefixes.
func encryptionConfig(secret []byte) document.Document {
	return document.Document{
		"apiVersion": "apiserver.config.k8s.io/v1",
		"kind":       "EncryptionConfiguration",
		"resources": []document.Document{{
			"resources": []string{"secrets"},
			"providers": []document.Document{{"secretbox": document.Document{"keys": []document.Document{{"name": "key-1", "secret": secret}}}}},
		}},
	}
}

// schedulerConfig starts the caches only in the leader. Started with the pod,
// they would back off for many seconds from an API server that is not yet up.
func schedulerConfig() document.Document {
	return document.Document{
		"apiVersion":            "kubescheduler.config.k8s.io/v1",
		"kind":                  "KubeSchedulerConfiguration",
		"clientConnection":      document.Document{"kubeconfig": key.Path(key.KubeconfigFile(key.Scheduler))},
		"delayCacheUntilActive": true,
		"enableProfiling":       false,
	}
}

func localKubeconfig(pair string) document.Document {
	return document.Kubeconfig(
		document.Document{"server": "https://" + key.Address("localhost", key.APIPort), "certificate-authority": key.Path(key.CA + ".crt")},
		document.Document{"client-certificate": key.Path(pair + ".crt"), "client-key": key.Path(pair + ".key")},
	)
}
