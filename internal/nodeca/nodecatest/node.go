package nodecatest

import (
	"crypto/tls"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

// Node is the paths of a kubelet's files.
type Node struct {
	Kubeconfig, CAFile, CertDir, Config string

	t *testing.T
}

// Join writes the files that kubeadm and the kubelet leave on a node that joined under ca.
func (c *Cluster) Join(t *testing.T, ca *CA) Node {
	t.Helper()
	root := t.TempDir()
	n := Node{
		Kubeconfig: filepath.Join(root, "kubelet.conf"), CAFile: filepath.Join(root, "ca.crt"),
		CertDir: filepath.Join(root, "pki"), Config: filepath.Join(root, "config.yaml"), t: t,
	}
	first := filepath.Join(n.CertDir, "kubelet-client-first.pem")
	certificate, key := ca.Issue("system:node:" + NodeName)
	n.check(errors.Join(
		os.Mkdir(n.CertDir, 0o755),
		os.WriteFile(first, slices.Concat(certificate, key), 0o600),
		os.Symlink(first, n.Current()),
		os.WriteFile(n.CAFile, Bundle(ca), 0o644),
		os.WriteFile(n.Config, []byte("kind: KubeletConfiguration\n"), 0o644),
		clientcmd.WriteToFile(api.Config{
			Clusters:       map[string]*api.Cluster{"default-cluster": {Server: c.url, CertificateAuthorityData: Bundle(ca)}},
			AuthInfos:      map[string]*api.AuthInfo{"default-auth": {ClientCertificate: n.Current(), ClientKey: n.Current()}},
			Contexts:       map[string]*api.Context{"default-context": {Cluster: "default-cluster", AuthInfo: "default-auth"}},
			CurrentContext: "default-context",
		}, n.Kubeconfig),
	))
	return n
}

// Current is the path of the link to the kubelet's client certificate.
func (n Node) Current() string { return filepath.Join(n.CertDir, "kubelet-client-current.pem") }

// EditKubeconfig changes the kubeconfig's cluster and user.
func (n Node) EditKubeconfig(edit func(*api.Cluster, *api.AuthInfo)) {
	n.t.Helper()
	config, err := clientcmd.LoadFromFile(n.Kubeconfig)
	n.check(err)
	edit(config.Clusters["default-cluster"], config.AuthInfos["default-auth"])
	n.check(clientcmd.WriteToFile(*config, n.Kubeconfig))
}

// Trust is what a kubelet would take from the files, with a name for each CA.
type Trust struct {
	// Clients are the CAs in the CA file, and Server those in the kubeconfig.
	Clients, Server []string
	// Issuer is the CA of the kubeconfig's client certificate.
	Issuer string
}

// Trust reads the files as a kubelet does when it starts, and fails the test if that could not.
func (n Node) Trust(names map[*CA]string) Trust {
	n.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", n.Kubeconfig)
	n.check(err)
	n.check(rest.LoadTLSFiles(config))
	pair, err := tls.X509KeyPair(config.CertData, config.KeyData)
	n.check(err)
	clients, err := os.ReadFile(n.CAFile)
	n.check(err)

	name := func(bundle []byte) (found []string) {
		cas, err := cert.ParseCertsPEM(bundle)
		n.check(err)
		for _, held := range cas {
			for ca, name := range names {
				if ca.cert.Equal(held) {
					found = append(found, name)
				}
			}
		}
		return found
	}
	trust := Trust{Clients: name(clients), Server: name(config.CAData)}
	for ca, name := range names {
		if pair.Leaf.CheckSignatureFrom(ca.cert) == nil {
			trust.Issuer = name
		}
	}
	return trust
}

func (n Node) check(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}
