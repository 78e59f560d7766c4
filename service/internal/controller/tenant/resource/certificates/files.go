package certificates

import (
	"encoding/json"
	"slices"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// podFiles returns the content of the Secret that the pods mount.
func podFiles(record *tenantrecord.Record, proxyCA []byte, kmsSocket string) (map[string][]byte, error) {
	encryption, err := secretbox.Of(record.Keys, record.Rotation.Encryption)
	if err != nil {
		return nil, err
	}
	keys, files := record.Keys, map[string][]byte{}
	for _, name := range slices.Concat(key.APIServerFiles(), key.ControllerManagerFiles(), key.SchedulerFiles()) {
		files[name] = keys[name]
	}
	files[key.StoreCAFile], files[key.SignerFile], files[key.CA+".crt"] = proxyCA, keys.Pair(key.CA).Cert, keyring.TrustedCAs(keys)
	files[key.APIServer+".crt"] = slices.Concat(keys.Pair(key.APIServer).Cert, keys[key.CALinks])
	files[key.ServiceAccount+".pub"] = slices.Concat(keys[key.ServiceAccount+".pub"], keys[key.OtherServiceAccount+".pub"])
	files[key.FrontProxyCA+".crt"], files[key.TunnelCA+".crt"] = keys.Trusted(key.FrontProxyCA, key.OtherFrontProxyCA), key.TunnelCAs(keys)
	if nodesMoving(record) && keyring.Linked(keys) {
		files[key.KubeletClient+".crt"] = slices.Concat(keys.Pair(key.KubeletClient).Cert, keys[key.CALinks])
	}
	files[key.ClientCAsFile], files[key.RootCAsFile] = keyring.ClientCAs(keys), keyring.RootCAs(keys)
	for name, content := range map[string]document.Document{
		key.EncryptionConfigFile:                  encryptionConfig(encryption, kmsSocket),
		key.SchedulerConfigFile:                   schedulerConfig(),
		key.KubeconfigFile(key.ControllerManager): localKubeconfig(key.ControllerManager),
		key.KubeconfigFile(key.Scheduler):         localKubeconfig(key.Scheduler),
	} {
		if files[name], err = json.Marshal(content); err != nil {
			return nil, microerror.Mask(err)
		}
	}
	return files, nil
}

// encryptionConfig uses secretbox, since aesgcm ties a value to its key's path, and data can move between prefixes.
// A KMS plugin goes first, and secretbox then reads what was written before it or by a restore.
func encryptionConfig(keys secretbox.Keys, kmsSocket string) document.Document {
	var named []document.Document
	for _, k := range keys {
		named = append(named, document.Document{"name": k.Name(), "secret": k.Secret[:]})
	}
	providers := []document.Document{{"secretbox": document.Document{"keys": named}}}
	if kmsSocket != "" {
		providers = slices.Insert(providers, 0, document.Document{"kms": document.Document{"apiVersion": "v2", "name": "plugin", "endpoint": "unix://" + kmsSocket}})
	}
	return document.Document{
		"apiVersion": "apiserver.config.k8s.io/v1",
		"kind":       "EncryptionConfiguration",
		"resources": []document.Document{{
			"resources": []string{"secrets"},
			"providers": providers,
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

// directFiles are what the pods of Berth 0.2.0 mount beside those.
func directFiles(cc *controllercontext.Context) pki.Bundle {
	if !cc.Record.Direct() {
		return nil
	}
	files := pki.Bundle{"etcd-ca.crt": cc.Store.Access().ServerCA}
	files.Put(storekey.DirectClient, cc.Record.Keys.Pair(storekey.DirectClient))
	return files
}
