// Package keyring names and makes the keys of a tenant, and says which of them are in use.
package keyring

import (
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
)

// Keyring is a tenant's keys, and how far their rotations have come.
type Keyring struct {
	Keys     pki.Bundle
	Rotation v1alpha1.RotationStatus
}

// The pairs that give access to a tenant.
const (
	CA = "ca"
	// OtherCA exists only in a rotation: first as the new CA, and from the stage Signing on as the old one.
	OtherCA = "ca-other"
	// CALinks are certificates by which each earlier CA vouches for the next.
	CALinks = "ca-links.crt"
	// CAIssuers lead from a CA of the user's up to its root. No client is ever accepted for their sake.
	CAIssuers = "ca-issuers.crt"
	Admin     = "admin"
	// Operator is the operator's own client. No revocation ends it, and it is in no Secret of the tenant's namespace.
	Operator = "operator"
	// ClientCA signs kubeconfigs, so that they can be revoked while nodes keep the cluster CA.
	ClientCA = "client-ca"
	// NextClientCA is trusted already and has signed nothing, so a new kubeconfig works from the moment of a revocation.
	NextClientCA = "client-ca-next"
	// OldClientCA exists only in a rotation of the cluster CA, and ends with it.
	OldClientCA = "client-ca-old"
)

// The other keys that last as long as a tenant.
const (
	FrontProxyCA = "front-proxy-ca"
	TunnelCA     = "tunnel-ca"
	// ServiceAccount is stored as NAME.key and NAME.pub.
	ServiceAccount = "sa"
)

// NewKeys makes the keys that last as long as a tenant. Its leaves are issued later. signing is the user's own key for tokens, or nil.
func NewKeys(id string, signing *pki.SigningKey, now time.Time) (pki.Bundle, error) {
	keys := pki.Bundle{}
	secretbox.Add(keys, 1)
	if signing != nil {
		keys.PutSigningKey(ServiceAccount, *signing)
	} else if err := keys.AddSigningKey(ServiceAccount); err != nil {
		return nil, err
	}
	return keys, errors.Join(
		keys.AddCA(CA, "berth-"+id, now),
		AddClientCA(keys, ClientCA, id, now),
		AddClientCA(keys, NextClientCA, id, now),
		keys.AddCA(FrontProxyCA, "berth-"+id+"-front-proxy", now),
		keys.AddCA(TunnelCA, "berth-"+id+"-tunnel", now),
	)
}

// AddClientCA stores a new client CA under a name. Several are trusted at once, so each has a subject of its own.
func AddClientCA(keys pki.Bundle, name, id string, now time.Time) error {
	return keys.AddCA(name, "berth-"+id+"-clients-"+strings.ToLower(rand.Text()[:8]), now)
}

// TrustedCAs returns the certificates that verify the tenant and its clients, the signer's first.
func TrustedCAs(keys pki.Bundle) []byte {
	return slices.Concat(keys.Pair(CA).Cert, keys.Pair(OtherCA).Cert)
}

// RootCAs are what clients get to verify the tenant with. OpenSSL, unlike Go, needs a chain up to a root.
func RootCAs(keys pki.Bundle) []byte { return slices.Concat(TrustedCAs(keys), keys[CAIssuers]) }

// ClientCAs returns the certificates by which the API server knows its clients.
func ClientCAs(keys pki.Bundle) []byte {
	return slices.Concat(TrustedCAs(keys), keys.Trusted(ClientCA, NextClientCA, OldClientCA))
}

// Linked reports whether an earlier CA vouches for the one that signs, so that those who trust either accept its leaves.
func Linked(keys pki.Bundle) bool { return pki.Linked(keys[CALinks], keys.Pair(CA).Cert) }

// NodeCAs returns the CAs that a node is to trust, that of its own certificates first. From the stage in
// which nodes move it is just the new CA, so that a node that has moved accepts no client of the old one.
func (k Keyring) NodeCAs() []byte {
	switch stage := k.Rotation.CA.Stage; {
	case stage == v1alpha1.StageTrusting || !Linked(k.Keys):
		return TrustedCAs(k.Keys)
	case stage == v1alpha1.StageSigning:
		return slices.Concat(k.Keys.Pair(OtherCA).Cert, k.Keys.Pair(CA).Cert)
	default:
		return k.Keys.Pair(CA).Cert
	}
}

// StoreUsers returns the numbers of the users that the tenant's store must have. The pods are to use the last.
func (k Keyring) StoreUsers() []int32 {
	switch state := k.Rotation.StoreUser; state.Stage {
	case "":
		return []int32{state.Completed}
	case v1alpha1.StageDropping:
		return []int32{state.Target}
	default:
		return []int32{state.Completed, state.Target}
	}
}

// Kubeconfig returns the admin's, for an address.
func (k Keyring) Kubeconfig(tenant types.NamespacedName, address v1alpha1.EndpointStatus) ([]byte, error) {
	return k.KubeconfigOf("", k.Keys.Pair(Admin), tenant, address)
}

// KubeconfigOf returns one for any client. The names of its entries begin with prefix.
func (k Keyring) KubeconfigOf(prefix string, client pki.Pair, tenant types.NamespacedName, address v1alpha1.EndpointStatus) ([]byte, error) {
	// A namespace has no dot, so no two tenants share this name.
	name := prefix + tenant.Name + "." + tenant.Namespace + ".berth"
	server := "https://" + net.JoinHostPort(address.Host, strconv.Itoa(int(address.Port)))
	content, err := clientcmd.Write(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: RootCAs(k.Keys)}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificateData: client.Cert, ClientKeyData: client.Key}},
	})
	return content, microerror.Mask(err)
}

// HasClientCA is false for the keyring of a tenant that Berth 0.2.0 made, until it is migrated.
func (k Keyring) HasClientCA() bool {
	return len(k.Keys.Pair(ClientCA).Cert) > 0 || len(k.Keys.Pair(NextClientCA).Cert) > 0
}

// VerifiesKubelets reports whether the API server is to check kubelets' certificates.
func (k Keyring) VerifiesKubelets() bool { return k.HasClientCA() && !k.Rotation.UnverifiedKubelets }
