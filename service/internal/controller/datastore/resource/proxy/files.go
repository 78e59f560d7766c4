package proxy

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/storekey"
)

func (r *Resource) caSecret() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.config.Namespace, Name: proxyca.SecretName}
}

// renewFiles brings up to date what the pods mount. It never holds a CA's key.
func (r *Resource) renewFiles(files pki.Bundle, ca *proxyca.CA, access etcd.Access, now time.Time) error {
	files["proxy-ca.crt"], files["store-ca.crt"] = ca.PEM, append([]byte{}, access.ServerCA...)
	// Each tenant dials a name of its own.
	err := files.EnsureLeaf("proxy", ca.CA, pki.Leaf{CommonName: storekey.ProxyUser, Hosts: []string{"*." + r.config.Namespace + ".svc"}, Client: true}, now)
	switch {
	case err != nil:
	case access.URL != nil:
		files["url"] = access.URL
	case access.ClientCA == nil:
		files.Put("store", access.Admin)
	default:
		err = files.EnsureLeaf("store", access.ClientCA, pki.Leaf{CommonName: etcd.RootUser, Client: true}, now)
	}
	return err
}
