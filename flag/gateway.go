package flag

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
)

// maxDomain leaves room in a DNS name for "tunnel", a tenant and its namespace.
const maxDomain = 118

// Gateway holds the settings of "berth gateway". Each is explained by its flag's help.
type Gateway struct {
	Kubeconfig, Listen, HealthListen string
	Domain                           string
	ProxyProtocolFrom                []netip.Prefix
}

// Register defines the flags on a set, and gives g their defaults.
func (g *Gateway) Register(flags *pflag.FlagSet) {
	flags.StringVar(&g.Kubeconfig, "kubeconfig", "", "kubeconfig of the management cluster; by default, the pod's own service account")
	flags.StringVar(&g.Listen, "listen", ":8443", "address for clients and nodes")
	flags.StringVar(&g.HealthListen, "health-listen", ":8080", "address of /healthz and /readyz")
	flags.StringVar(&g.Domain, "domain", "", "each tenant is served as NAME.NAMESPACE.DOMAIN")
	flags.Var((*ranges)(&g.ProxyProtocolFrom), "proxy-protocol-from", "CIDRs of the peers that begin each connection with a PROXY header")
}

// Complete returns an error that names a faulty flag.
func (g *Gateway) Complete() error {
	if err := completeDomain("domain", &g.Domain); err != nil || g.Domain != "" {
		return err
	}
	return errors.New("--domain must be given")
}

// GatewayAddress is what the operator knows of the gateway. Without a domain there is none.
type GatewayAddress struct {
	Domain       string
	Port         int32
	HidesSources bool
	NodeImage    string
}

func (g *GatewayAddress) register(flags *pflag.FlagSet) {
	flags.StringVar(&g.Domain, "gateway-domain", "", "domain under which the gateway serves tenants; empty if there is no gateway")
	flags.Int32Var(&g.Port, "gateway-port", 443, "port at which clients reach the gateway")
	flags.BoolVar(&g.HidesSources, "gateway-hides-sources", false, "the gateway does not see clients' addresses, so sourceRanges are refused")
	flags.StringVar(&g.NodeImage, "gateway-node-image", "", "Berth's image as tenants' nodes pull it; by default --image")
}

// completeDomain also takes a domain as its DNS record is written.
func completeDomain(flag string, domain *string) error {
	given := *domain
	*domain = strings.ToLower(strings.Trim(strings.TrimPrefix(strings.TrimSpace(given), "*"), "."))
	if *domain != "" && (len(*domain) > maxDomain || len(validation.IsDNS1123Subdomain(*domain)) > 0) {
		return fmt.Errorf("--%s must be a domain of at most %d characters, such as clusters.example.com, not %q", flag, maxDomain, given)
	}
	return nil
}
