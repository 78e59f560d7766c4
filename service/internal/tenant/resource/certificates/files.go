package certificates

import (
	"encoding/json"
	"slices"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/service/internal/pki"
	"berth.dev/berth/service/internal/tenant/key"
)

// document is a configuration file. It is not a library's type, so it holds no
// library's defaults, and stays the same when a library is updated.
type document = map[string]any

// podFiles returns the content of the Secret that the pods mount.
func podFiles(keys pki.Bundle, etcdCA []byte) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range slices.Concat(key.APIServerFiles(), key.ControllerManagerFiles(), key.SchedulerFiles()) {
		files[name] = keys[name]
	}
	files[key.EtcdCAFile] = etcdCA
	for name, content := range map[string]document{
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
func encryptionConfig(secret []byte) document {
	return document{
		"apiVersion": "apiserver.config.k8s.io/v1",
		"kind":       "EncryptionConfiguration",
		"resources": []document{{
			"resources": []string{"secrets"},
			"providers": []document{{"secretbox": document{"keys": []document{{"name": "key-1", "secret": secret}}}}},
		}},
	}
}

// schedulerConfig starts the caches only in the leader. Started with the pod,
// they would back off for many seconds from an API server that is not yet up.
func schedulerConfig() document {
	return document{
		"apiVersion":            "kubescheduler.config.k8s.io/v1",
		"kind":                  "KubeSchedulerConfiguration",
		"clientConnection":      document{"kubeconfig": key.Path(key.KubeconfigFile(key.Scheduler))},
		"delayCacheUntilActive": true,
	}
}

func localKubeconfig(pair string) document {
	return document{
		"apiVersion":      "v1",
		"kind":            "Config",
		"current-context": "local",
		"contexts":        []document{{"name": "local", "context": document{"cluster": "local", "user": "local"}}},
		"clusters": []document{{"name": "local", "cluster": document{
			"server":                "https://" + key.Address("localhost", key.APIPort),
			"certificate-authority": key.Path(key.CA + ".crt"),
		}}},
		"users": []document{{"name": "local", "user": document{
			"client-certificate": key.Path(pair + ".crt"),
			"client-key":         key.Path(pair + ".key"),
		}}},
	}
}
