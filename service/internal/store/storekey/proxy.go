package storekey

import (
	"fmt"
	"net"
	"strconv"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

// ProxyComponent is the component label of every store's proxy.
const ProxyComponent = "store-proxy"

// The common names, beside tenants' users, that a proxy knows.
const (
	// ProxyUser is that of every proxy's certificate.
	ProxyUser = "berth-store-proxy"
	// OperatorUser may ask a proxy for its report.
	OperatorUser = "berth-operator"
)

// Proxy is the name of the Deployment of a store's proxy, and of its other objects.
func Proxy(name string) string { return "proxy-" + naming.Label(name, 20) + "-" + ID(name) }

// ProxySelector selects the pods of a store's proxy.
func ProxySelector(name string) map[string]string {
	return map[string]string{v1alpha1.DataStoreIDLabel: ID(name), owned.ComponentLabel: ProxyComponent}
}

// ProxyHost is the DNS name of a store's proxy.
func ProxyHost(name, namespace string) string { return Proxy(name) + "." + namespace + ".svc" }

// ProxyAddress is the host and port of a store's proxy.
func ProxyAddress(name, namespace string) string {
	return net.JoinHostPort(ProxyHost(name, namespace), strconv.Itoa(ClientPort))
}

// TenantService is the name of the Service that leads a tenant to the proxy of whichever store has its data.
func TenantService(id string) string { return "store-" + id }

// TenantURL is where a tenant's API servers find their store, for as long as the tenant lives.
func TenantURL(id, namespace string) string {
	return fmt.Sprintf("https://%s.%s.svc:%d", TenantService(id), namespace, ClientPort)
}

// DirectClient is the pair with which the pods of Berth 0.2.0 reach etcd itself. A keyring has it until none of those pods is left.
const DirectClient = "apiserver-etcd-client"
