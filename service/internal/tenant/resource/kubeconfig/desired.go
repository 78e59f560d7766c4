package kubeconfig

import (
	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
	"berth.dev/berth/service/internal/tenantclient"
)

func secret(cc *controllercontext.Context) (*corev1.Secret, error) {
	// A namespace has no dot, so no two tenants share this name.
	name := cc.Object.Name + "." + cc.Object.Namespace + ".berth"
	ca, admin := key.TrustedCAs(cc.Keyring.Keys), cc.Keyring.Keys.Pair(key.Admin)
	content, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: key.URL(cc.Object), CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificateData: admin.Cert, ClientKeyData: admin.Key}},
	})
	return &corev1.Secret{ObjectMeta: key.KubeconfigSecret(cc.Object), Data: map[string][]byte{v1alpha1.KubeconfigKey: content}}, microerror.Mask(err)
}

func target(cc *controllercontext.Context) tenantclient.Target {
	address, admin := cc.Object.Status.Endpoint, cc.Keyring.Keys.Pair(key.Admin)
	return tenantclient.Target{
		Service:          key.Address(address.ClusterIP, key.ServicePort(cc.Service)),
		Advertised:       key.Address(address.Host, address.Port),
		CA:               string(key.TrustedCAs(cc.Keyring.Keys)),
		Cert:             string(admin.Cert),
		Key:              string(admin.Key),
		AwaitControllers: !cc.History().Started(),
	}
}
