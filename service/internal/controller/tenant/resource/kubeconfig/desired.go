package kubeconfig

import (
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/tenantapi"
)

func secret(cc *controllercontext.Context) (*corev1.Secret, error) {
	content, err := cc.Record.Keyring().Kubeconfig(cc.Name(), cc.Object.Status.Endpoint)
	return &corev1.Secret{ObjectMeta: key.KubeconfigSecret(cc.Object), Data: map[string][]byte{v1alpha1.KubeconfigKey: content}}, err
}

func target(cc *controllercontext.Context) tenantapi.Target {
	address, admin := cc.Object.Status.Endpoint, cc.Record.Keys.Pair(key.Admin)
	var podsHost string
	if key.PodsUseKept(address) {
		podsHost = address.Kept.Host
	}
	return tenantapi.Target{
		PodsHost:   podsHost,
		Service:    key.Address(address.ClusterIP, key.ServicePort(cc.Service)),
		Advertised: key.Address(address.Host, address.Port),
		CA:         string(keyring.TrustedCAs(cc.Record.Keys)),
		Cert:       string(admin.Cert),
		Key:        string(admin.Key),
	}
}

// access is the operator's own, so that a revocation leaves its work alone and an audit log tells it from the admin.
func access(cc *controllercontext.Context, probed tenantapi.Target) tenantapi.Access {
	keys := cc.Record.Keys
	client := keys.Pair(key.Operator)
	return tenantapi.Access{
		Service: probed.Service, CA: probed.CA, Cert: string(client.Cert), Key: string(client.Key), ServerCert: string(keys.Pair(key.APIServer).Cert),
	}
}
