package key

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/document"
	"berth.dev/berth/service/internal/credentials/keyring"
)

// The pairs in a tenant's keyring, each stored as NAME.crt and NAME.key.
const (
	CA                = keyring.CA
	OtherCA           = keyring.OtherCA
	FrontProxyCA      = keyring.FrontProxyCA
	APIServer         = "apiserver"
	KubeletClient     = "apiserver-kubelet-client"
	FrontProxyClient  = "front-proxy-client"
	StoreClient       = "store-client"
	ControllerManager = "controller-manager"
	Scheduler         = "scheduler"
	Admin             = keyring.Admin
	TunnelCA          = keyring.TunnelCA
	TunnelServer      = "tunnel-server"
	TunnelClient      = "tunnel-client"
	ClientCA          = keyring.ClientCA
	// OtherFrontProxyCA and OtherTunnelCA are to their CAs as OtherCA is to CA.
	OtherFrontProxyCA = "front-proxy-ca-other"
	OtherTunnelCA     = "tunnel-ca-other"
	// TunnelReviewer lets the tunnel's servers have agents' tokens checked.
	TunnelReviewer = "tunnel-reviewer"
	Operator       = keyring.Operator
)

// SelfSignedKubelets reports whether the user has chosen that kubelets sign their own serving certificates.
func SelfSignedKubelets(spec *v1alpha1.TenantClusterSpec) bool {
	return document.Merge(document.Document{}, spec.Kubelet.Config)["serverTLSBootstrap"] == false
}

// KubeletClientUser is who the API server is to kubelets.
const KubeletClientUser = "kube-apiserver-kubelet-client"

// Other entries of a keyring.
const (
	// ServiceAccount is stored as NAME.key and NAME.pub.
	ServiceAccount = keyring.ServiceAccount
	// OtherServiceAccount is to ServiceAccount as OtherCA is to CA.
	OtherServiceAccount = "sa-other"
	CALinks             = keyring.CALinks
)

// Files that exist only in the Secret that the pods mount.
const (
	// SignerFile holds just the CA that signs, where ca.crt holds all that are trusted.
	SignerFile = "signer.crt"
	// RootCAsFile holds what pods are given to verify the API server with.
	RootCAsFile = "root-cas.crt"
	// ClientCAsFile holds the cluster's CAs and the client CAs.
	ClientCAsFile        = "client-cas.crt"
	StoreCAFile          = "store-ca.crt"
	EncryptionConfigFile = "encryption.json"
	SchedulerConfigFile  = "scheduler.json"
)

// FilesDir is where each container sees its share of that Secret.
const FilesDir = "/etc/berth"

// ConfigDir holds files that come from the pod's own annotations. A pod so keeps
// the files that it started with, and a bad edit cannot reach one that serves.
const ConfigDir = "/etc/berth-config"

// Path is where a container sees a file.
func Path(file string) string { return FilesDir + "/" + file }

// KubeconfigFile is the file with which the client of a pair reaches the API server in its own pod.
func KubeconfigFile(pair string) string { return pair + ".conf" }

// APIServerFiles are the files that kube-apiserver may read.
func APIServerFiles() []string {
	return append(pairs(APIServer, KubeletClient, FrontProxyClient, StoreClient, TunnelClient),
		CA+".crt", TunnelCA+".crt", FrontProxyCA+".crt", ServiceAccount+".key", ServiceAccount+".pub", StoreCAFile, EncryptionConfigFile, ClientCAsFile)
}

// ControllerManagerFiles are the files that kube-controller-manager may read.
func ControllerManagerFiles() []string {
	return append(pairs(CA, ControllerManager),
		SignerFile, RootCAsFile, ServiceAccount+".key", KubeconfigFile(ControllerManager), ClientCA+".crt", ClientCA+".key")
}

// SchedulerFiles are the files that kube-scheduler may read.
func SchedulerFiles() []string {
	return append(pairs(Scheduler), CA+".crt", KubeconfigFile(Scheduler), SchedulerConfigFile)
}

func pairs(names ...string) []string {
	var files []string
	for _, name := range names {
		files = append(files, name+".crt", name+".key")
	}
	return files
}
