package kubeconfig

import (
	"errors"
	"net/url"

	"k8s.io/client-go/tools/clientcmd"
)

// access is all that is taken from a tenant's Secret. Others can edit that Secret, and a
// kubeconfig's further fields can run programs and read files on the user's machine.
type access struct {
	server           string
	authority        []byte
	certificate, key []byte
}

// parse returns errors that quote nothing of data, which holds a private key.
func parse(data []byte) (access, error) {
	config, err := clientcmd.Load(data)
	if err != nil {
		return access{}, errors.New("it does not hold a kubeconfig")
	}
	current := config.Contexts[config.CurrentContext]
	if current == nil || config.Clusters[current.Cluster] == nil || config.AuthInfos[current.AuthInfo] == nil {
		return access{}, errors.New("it has no current context with a cluster and a user")
	}
	cluster, user := config.Clusters[current.Cluster], config.AuthInfos[current.AuthInfo]
	if server, err := url.Parse(cluster.Server); err != nil || server.Scheme != "https" || server.Host == "" {
		return access{}, errors.New("its server is not an https URL")
	}
	if len(cluster.CertificateAuthorityData) == 0 || len(user.ClientCertificateData) == 0 || len(user.ClientKeyData) == 0 {
		return access{}, errors.New("it lacks an embedded certificate authority, client certificate or key")
	}
	return access{
		server: cluster.Server, authority: cluster.CertificateAuthorityData,
		certificate: user.ClientCertificateData, key: user.ClientKeyData,
	}, nil
}

func runsProgram(data []byte) bool {
	config, err := clientcmd.Load(data)
	if err != nil {
		return false
	}
	for _, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return true
		}
	}
	return false
}
