package create

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
	"berth.dev/berth/pkg/project"
)

var (
	endpointTypes    = []v1alpha1.EndpointType{v1alpha1.EndpointNodePort, v1alpha1.EndpointLoadBalancer, v1alpha1.EndpointClusterIP, v1alpha1.EndpointGateway}
	deletionPolicies = []v1alpha1.DeletionPolicy{v1alpha1.DeletionPolicyDelete, v1alpha1.DeletionPolicyRetain, v1alpha1.DeletionPolicyPurge}
)

type specFlags struct {
	template           string
	version            string
	ttl                time.Duration
	replicas           int32
	endpointType       string
	host               string
	port               int32
	sleepAfter         time.Duration
	dataStore          string
	deletionPolicy     string
	deletionProtection bool
}

func addSpecFlags(cmd *cobra.Command) *specFlags {
	f, flags := &specFlags{}, cmd.Flags()
	flags.StringVar(&f.template, "template", "", "A TenantTemplate, which supplies whatever no flag gives, in place of the defaults")
	flags.StringVar(&f.version, "version", project.DefaultKubernetesVersion, "The Kubernetes release")
	usage.DurationVar(flags, &f.ttl, "ttl", 0, "Delete the tenant after this long, such as 8h or 3d")
	flags.Int32Var(&f.replicas, "replicas", 1, "The number of control plane pods")
	flags.StringVar(&f.endpointType, "endpoint-type", "", "NodePort (the default), LoadBalancer, ClusterIP or Gateway")
	flags.StringVar(&f.host, "host", "", "The DNS name or IP address that clients are given")
	flags.Int32Var(&f.port, "port", 0, "The port that clients are given")
	usage.DurationVar(flags, &f.sleepAfter, "sleep-after", 0,
		"Sleep when no client has connected for this long, such as 30m; implies --endpoint-type Gateway")
	flags.StringVar(&f.dataStore, "data-store", "", "The DataStore for the tenant's data (default: the least used)")
	flags.StringVar(&f.dataStore, "datastore", "", "")
	flags.Lookup("datastore").Hidden = true
	flags.StringVar(&f.deletionPolicy, "deletion-policy", "",
		"What a deletion does to data and keys: Delete (the default) keeps them for a time, Retain keeps them, Purge erases them")
	flags.BoolVar(&f.deletionProtection, "deletion-protection", false, "Refuse the deletion of the tenant and of its namespace")
	usage.Suggest(cmd, "endpoint-type", endpointTypes...)
	usage.Suggest(cmd, "deletion-policy", deletionPolicies...)
	return f
}

// spec holds what the user asked for and, without a template, a version. The operator supplies the other defaults.
func (f *specFlags) spec(given func(flag string) bool) (v1alpha1.TenantClusterSpec, error) {
	spec := v1alpha1.TenantClusterSpec{DeletionProtection: f.deletionProtection}
	var err error
	if spec.TemplateName, err = usage.ObjectName("template", f.template, kube.TemplateKind.Kind); err != nil {
		return spec, err
	} else if spec.TemplateName == "" && given("template") {
		return spec, errors.New("--template is empty; name a TenantTemplate, or leave the flag out")
	}
	if spec.TemplateName == "" || given("version") {
		if spec.Version, err = usage.KubernetesVersion(f.version); err != nil {
			return spec, err
		}
	}
	if given("ttl") {
		if err := usage.CheckTTL("ttl", f.ttl, usage.LongestTTL); err != nil {
			return spec, err
		}
		spec.TTL = &metav1.Duration{Duration: f.ttl}
	}
	if spec.Endpoint.Type, err = usage.Choice("endpoint-type", f.endpointType, endpointTypes...); err != nil {
		return spec, err
	}
	if spec.DeletionPolicy, err = usage.Choice("deletion-policy", f.deletionPolicy, deletionPolicies...); err != nil {
		return spec, err
	}
	if spec.Endpoint.Host, err = host(f.host); err != nil {
		return spec, err
	}
	if given("replicas") {
		if f.replicas < 1 || f.replicas > 10 {
			return spec, fmt.Errorf("--replicas must be from 1 to 10, not %d", f.replicas)
		}
		spec.ControlPlane.Replicas = &f.replicas
	}
	if given("port") && (f.port < 1 || f.port > 65535) {
		return spec, fmt.Errorf("--port must be from 1 to 65535, not %d", f.port)
	}
	spec.Endpoint.Port = f.port
	if given("sleep-after") {
		spec.Endpoint.Type, spec.Sleep.After = cmp.Or(spec.Endpoint.Type, v1alpha1.EndpointGateway), &metav1.Duration{Duration: f.sleepAfter}
		if f.sleepAfter < 5*time.Second {
			return spec, fmt.Errorf("--sleep-after must be at least 5s, not %s", f.sleepAfter)
		} else if spec.Endpoint.Type != v1alpha1.EndpointGateway {
			return spec, errors.New("--sleep-after needs the gateway, which alone notices clients; leave out --endpoint-type")
		}
	}
	if spec.Endpoint.Type == v1alpha1.EndpointGateway && (spec.Endpoint.Host != "" || given("port")) {
		return spec, errors.New("--host and --port have no effect behind the gateway, whose address all tenants share; leave them out")
	}
	spec.DataStore.Name = strings.TrimSpace(f.dataStore)
	if name := spec.DataStore.Name; name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return spec, fmt.Errorf("--datastore %q cannot name a DataStore; list them with: kubectl get datastores", name)
	}
	return spec, nil
}

func host(value string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(value))
	if name == "" {
		return "", nil
	}
	if ip := net.ParseIP(strings.TrimSuffix(strings.TrimPrefix(name, "["), "]")); ip != nil {
		return ip.String(), nil
	}
	if name = strings.TrimSuffix(name, "."); len(validation.IsDNS1123Subdomain(name)) > 0 {
		return "", fmt.Errorf("--host %q is neither a DNS name nor an IP address; leave out any scheme, and give a port with --port", value)
	}
	return name, nil
}
