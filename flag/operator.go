// Package flag holds the settings of the operator and the gateway: their types, defaults and validation.
package flag

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/project"
)

// Operator holds the settings of "berth operator". Each is explained by its flag's help.
type Operator struct {
	Kubeconfig    string
	Namespace     string
	Listen        string
	LeaderElect   bool
	Debug         bool
	Workers       int
	FailedAfter   time.Duration
	ImageRegistry string
	EndpointHost  string
	HostMirror    string
	ClusterDomain string
	BlockedRanges []netip.Prefix
	DefaultStore  DefaultStore
	Versions      []string
	CostLabels    []string
	Image         Image
	Gateway       GatewayAddress
	Nodes         Nodes

	ConcurrentStarts int

	AssignedUserIDs, LoadBalancerOnNodes bool

	DeletionGracePeriod   time.Duration
	TenantMetricsInterval time.Duration

	EtcdImage, CoreDNSImage, KonnectivityServerImage, KonnectivityAgentImage string
}

// Image is Berth's own image, and how to pull it.
type Image struct {
	Reference   string
	PullPolicy  string
	PullSecrets []string
}

// DefaultStore describes the DataStore that the operator makes.
type DefaultStore struct {
	Create       bool
	Replicas     int32
	Size         resource.QuantityValue
	StorageClass string
}

// Register defines the flags on a set, and gives o their defaults.
func (o *Operator) Register(flags *pflag.FlagSet) {
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "kubeconfig of the management cluster; by default, the pod's own service account")
	flags.StringVar(&o.Namespace, "namespace", "berth-system", "Berth's own namespace, which holds managed stores and every tenant's keys")
	flags.StringVar(&o.Listen, "listen", ":8080", "address of /healthz, /readyz, /metrics and /version")
	flags.DurationVar(&o.TenantMetricsInterval, "tenant-metrics-interval", 0,
		"how often each tenant's API servers are read for /metrics/tenants; 0 turns that page off")
	flags.BoolVar(&o.LeaderElect, "leader-elect", true, "work only while holding the lease \"berth\"")
	flags.BoolVar(&o.Debug, "debug", false, "also log why each step waits")
	flags.IntVar(&o.Workers, "workers", 16, "how many tenants are reconciled at once")
	flags.IntVar(&o.ConcurrentStarts, "concurrent-starts", 4, "how many control planes start at once; as many again may for clients that wait")
	flags.StringSliceVar(&o.CostLabels, "cost-labels", nil, "keys of the labels that are copied from each tenant to its pods and disks, and to its metrics")
	flags.DurationVar(&o.FailedAfter, "failed-after", 2*time.Minute, "how long a fault in a first start lasts before the phase is Failed")
	flags.StringVar(&o.Image.Reference, "image", "", "Berth's own image, for the pods of stores and their proxies; by default berth:VERSION")
	flags.StringVar(&o.Image.PullPolicy, "image-pull-policy", "IfNotPresent", "pull policy of --image")
	flags.StringSliceVar(&o.Image.PullSecrets, "image-pull-secrets", nil, "Secrets of Berth's namespace with which the pods of stores pull images")
	flags.StringVar(&o.ImageRegistry, "image-registry", "registry.k8s.io", "registry of the Kubernetes images")
	for _, image := range o.images() {
		flags.StringVar(image.value, image.flag, "", "whole image reference; by default "+image.upstream+" in the image registry")
	}
	flags.StringSliceVar(&o.Versions, "versions", project.KubernetesVersions(),
		"releases through which an upgrade of several minors passes")
	flags.StringVar(&o.EndpointHost, "endpoint-host", "", "name or address advertised for NodePort tenants; by default, a node's address")
	flags.StringVar(&o.ClusterDomain, "cluster-domain", "", "DNS domain of the management cluster's Services; by default, what its DNS says")

	flags.StringVar(&o.HostMirror, "host-mirror", agentprotocol.DefaultMirror, "server from which hosts fetch kubeadm and the kubelet, unless they name another")
	flags.BoolVar(&o.AssignedUserIDs, "assigned-user-ids", false, "name no user in pods, since the cluster assigns one, as OpenShift does")
	flags.BoolVar(&o.LoadBalancerOnNodes, "load-balancer-on-nodes", false,
		"give each load balancer a port of its own, since it binds that on every node, as on k3s")
	o.Gateway.register(flags)
	o.Nodes.register(flags)
	o.BlockedRanges = privateRanges()
	flags.Var((*ranges)(&o.BlockedRanges), "blocked-ranges", "CIDRs that control planes, and nodes that are pods or microVMs, may not reach")

	o.DeletionGracePeriod = 7 * 24 * time.Hour
	flags.Var((*model.Duration)(&o.DeletionGracePeriod), "deletion-grace-period",
		"how long the data of a deleted tenant is kept, such as 7d or 36h; 0 erases it at once")

	o.DefaultStore.Size.Quantity = resource.MustParse("8Gi")
	flags.BoolVar(&o.DefaultStore.Create, "default-store", true, "create the DataStore \"default\" if it does not exist")
	flags.Int32Var(&o.DefaultStore.Replicas, "default-store-replicas", 3, "members of the default store: 1 or 3")
	flags.Var(&o.DefaultStore.Size, "default-store-size", "size of each of the default store's volumes")
	flags.StringVar(&o.DefaultStore.StorageClass, "default-store-class", "", "StorageClass of the default store; by default, the cluster's")
}

type image struct {
	value          *string
	flag, upstream string
}

func (o *Operator) images() []image {
	return []image{
		{&o.EtcdImage, "etcd-image", "etcd:3.6.17-0"},
		{&o.CoreDNSImage, "coredns-image", "coredns/coredns:v1.14.6"},
		{&o.KonnectivityServerImage, "konnectivity-server-image", "kas-network-proxy/proxy-server:v0.36.0"},
		{&o.KonnectivityAgentImage, "konnectivity-agent-image", "kas-network-proxy/proxy-agent:v0.36.0"},
	}
}

var wholeRelease = regexp.MustCompile(`^v1\.\d+\.\d+$`)

// Complete fills in the settings that follow from others, and returns an error that names each faulty flag.
func (o *Operator) Complete() error {
	o.ImageRegistry = strings.TrimRight(strings.TrimSpace(o.ImageRegistry), "/")
	o.Image.Reference = cmp.Or(strings.TrimSpace(o.Image.Reference), "berth:"+project.Build().Version)
	o.ClusterDomain = strings.ToLower(strings.Trim(strings.TrimSpace(o.ClusterDomain), "."))
	o.Gateway.NodeImage = cmp.Or(strings.TrimSpace(o.Gateway.NodeImage), o.Image.Reference)
	errs := []error{completeDomain("gateway-domain", &o.Gateway.Domain), o.Nodes.complete(o.Image), completeCostLabels(o.CostLabels)}
	for _, image := range o.images() {
		if *image.value = strings.TrimSpace(*image.value); *image.value == "" {
			*image.value = o.ImageRegistry + "/" + image.upstream
		} else if !isReference(*image.value) {
			errs = append(errs, fmt.Errorf("--%s must be an image, such as registry.k8s.io/%s", image.flag, image.upstream))
		}
	}
	for i, given := range o.Versions {
		if o.Versions[i] = "v" + strings.TrimLeft(strings.TrimSpace(given), "vV"); !wholeRelease.MatchString(o.Versions[i]) {
			errs = append(errs, fmt.Errorf("--versions must list whole releases, such as v1.34.3, not %q", given))
		}
	}
	slices.SortFunc(o.Versions, kubeversion.Compare)
	var err error
	if o.HostMirror, err = agentprotocol.Mirror(cmp.Or(strings.TrimSpace(o.HostMirror), agentprotocol.DefaultMirror)); err != nil {
		errs = append(errs, fmt.Errorf("--host-mirror %w", err))
	}
	for _, check := range []struct {
		ok           bool
		flag, advice string
	}{
		{len(validation.IsDNS1123Label(o.Namespace)) == 0, "namespace", "the name of a namespace"},
		{o.ClusterDomain == "" || len(validation.IsDNS1123Subdomain(o.ClusterDomain)) == 0, "cluster-domain", "a domain, such as cluster.local"},
		{o.Workers > 0, "workers", "at least 1"},
		{o.ConcurrentStarts > 0, "concurrent-starts", "at least 1"},
		{o.Gateway.Port > 0 && o.Gateway.Port < 1<<16, "gateway-port", "from 1 to 65535"},
		{o.Gateway.NodeImage == o.Image.Reference || isReference(o.Gateway.NodeImage), "gateway-node-image", "an image, such as example.com/berth:1.0.0"},
		{o.FailedAfter > 0, "failed-after", "a positive duration, such as 2m"},
		{o.TenantMetricsInterval == 0 || o.TenantMetricsInterval >= 5*time.Second, "tenant-metrics-interval", "0, or at least 5s"},
		{isReference(o.ImageRegistry), "image-registry", "a registry without a scheme, such as registry.k8s.io"},
		{isReference(o.Image.Reference), "image", "an image, such as example.com/berth:1.0.0"},
		{slices.Contains([]string{"Always", "IfNotPresent", "Never"}, o.Image.PullPolicy), "image-pull-policy", "Always, IfNotPresent or Never"},
		{o.DefaultStore.Replicas == 1 || o.DefaultStore.Replicas == 3, "default-store-replicas", "1 or 3"},
		{o.DefaultStore.Size.Value() >= 256<<20, "default-store-size", "at least 256Mi"},
	} {
		if !check.ok {
			errs = append(errs, fmt.Errorf("--%s must be %s", check.flag, check.advice))
		}
	}
	return errors.Join(errs...)
}

func isReference(text string) bool {
	return text != "" && !strings.Contains(text, "://") && !strings.ContainsAny(text, " \t\r\n")
}
