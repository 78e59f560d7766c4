package validation

import (
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 1000) }

type edit = func(*v1alpha1.TenantClusterSpec)

func edited(edits ...edit) *v1alpha1.TenantClusterSpec {
	spec := tt.Spec()
	for _, e := range edits {
		e(&spec)
	}
	return &spec
}

func version(text string) edit { return func(s *v1alpha1.TenantClusterSpec) { s.Version = text } }
func store(name string) edit   { return func(s *v1alpha1.TenantClusterSpec) { s.DataStore.Name = name } }
func domain(text string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Network.DNSDomain = text }
}
func host(text string) edit { return func(s *v1alpha1.TenantClusterSpec) { s.Endpoint.Host = text } }
func pods(cidrs ...string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Network.PodCIDRs = cidrs }
}

func services(cidrs ...string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Network.ServiceCIDRs = cidrs }
}

func sans(names ...string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Endpoint.ExtraSANs = names }
}

func retired(names ...string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Endpoint.RetiredHosts = names }
}

func sources(endpointType v1alpha1.EndpointType, cidrs ...string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Endpoint.Type, s.Endpoint.SourceRanges = endpointType, cidrs }
}

func annotation(name, value string) edit {
	return func(s *v1alpha1.TenantClusterSpec) { s.Endpoint.Annotations = map[string]string{name: value} }
}

// The containers, in the order of [Components].
const (
	apiServer = iota
	controllerManager
	scheduler
)

func arg(component int, name, value string) edit {
	return func(s *v1alpha1.TenantClusterSpec) {
		Components(&s.ControlPlane)[component].ExtraArgs = []v1alpha1.Arg{{Name: name, Value: value}}
	}
}

func mounts(secret string, paths ...string) edit {
	return func(s *v1alpha1.TenantClusterSpec) {
		for _, path := range paths {
			s.ControlPlane.APIServer.ExtraVolumes = append(s.ControlPlane.APIServer.ExtraVolumes, v1alpha1.Volume{SecretName: secret, MountPath: path})
		}
	}
}

func checkRefusal(t *testing.T, err error, field, fix string) {
	t.Helper()
	if err == nil {
		t.Fatal("it was accepted")
	}
	classed := chain.Classify(err)
	testenv.Equal(t, "class and reason", "invalid ValidationFailed", string(classed.Class)+" "+classed.Reason)
	testenv.Says(t, err.Error(), field+": ", fix)
}

type refusals map[string]struct {
	edit       edit
	field, fix string
}

func (cases refusals) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := Accept(edited(c.edit))
			checkRefusal(t, err, c.field, c.fix)
		})
	}
}

type spellings map[string]struct{ given, want edit }

func (cases spellings) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got, err := Accept(edited(c.given))
			if err != nil {
				t.Fatal(err)
			}
			testenv.Equal(t, "accepted spec", edited(c.want), got)
		})
	}
}

func TestAcceptRefuses(t *testing.T) {
	const (
		apiArg    = "spec.controlPlane.apiServer.extraArgs[0]"
		volume    = "spec.controlPlane.apiServer.extraVolumes"
		release   = "write one such as v1.34.3"
		plainHost = "leave out any scheme and port"
	)
	refusals{
		"version without a patch": {version("1.34"), "spec.version", release},
		"version latest":          {version("latest"), "spec.version", release},
		"version too old":         {version("v1.31.9"), "spec.version", "from v1.32.0 on"},
		"pre-release":             {version("v1.35.0-rc.1"), "spec.version", release},
		"patch with a zero":       {version("v1.34.03"), "spec.version", release},

		"range without a length":  {pods("10.244.0.0"), "spec.network.podCIDRs[0]", "a CIDR such as"},
		"IPv4 range as IPv6":      {pods("::ffff:10.0.0.0/112"), "spec.network.podCIDRs[0]", "a CIDR such as"},
		"no range":                {pods(), "spec.network.podCIDRs", "must hold one range"},
		"two ranges of a family":  {pods("10.1.0.0/16", "10.2.0.0/16"), "spec.network.podCIDRs", "one IPv4 and one IPv6"},
		"no room for DNS":         {services("10.96.0.0/29"), "spec.network.serviceCIDRs[0]", "/28 or larger"},
		"IPv4 services too large": {services("10.0.0.0/11"), "spec.network.serviceCIDRs[0]", "/12 or smaller"},
		"IPv6 services too large": {services("fd00::/64"), "spec.network.serviceCIDRs[0]", "/108 or smaller"},
		"families differ":         {pods("fd00::/56"), "spec.network", "same IP families in the same order"},
		"ranges overlap":          {pods("10.100.0.0/16"), "spec.network", "10.100.0.0/16 overlaps the service range 10.96.0.0/12; the network cannot be changed"},
		"domain with a space":     {domain("my cluster"), "spec.network.dnsDomain", "such as cluster.local"},

		"host with a scheme":     {host("https://api.example.com"), "spec.endpoint.host", plainHost},
		"host with a port":       {host("api.example.com:6443"), "spec.endpoint.host", plainHost},
		"IPv6 host with a port":  {host("[2001:db8::1]:6443"), "spec.endpoint.host", plainHost},
		"host with a zone":       {host("2001:db8::1%eth0"), "spec.endpoint.host", plainHost},
		"mistyped address":       {host("192.0.2.300"), "spec.endpoint.host", plainHost},
		"unspecified address":    {host("0.0.0.0"), "spec.endpoint.host", plainHost},
		"wildcard host":          {host("*.example.com"), "spec.endpoint.host", plainHost},
		"empty SAN":              {sans("a.example.com", ""), "spec.endpoint.extraSANs[1]", plainHost},
		"retired URL":            {retired("https://a"), "spec.endpoint.retiredHosts[0]", plainHost},
		"source without length":  {sources("LoadBalancer", "192.0.2.1"), "spec.endpoint.sourceRanges[0]", "such as 192.0.2.0/24"},
		"sources on a node port": {sources("NodePort", "192.0.2.0/24"), "spec.endpoint", "use type LoadBalancer"},
		"annotation of Berth":    {annotation("berth.dev/applied", ""), "spec.endpoint.annotations", "outside berth.dev/"},
		"annotation with space":  {annotation("a b", ""), "spec.endpoint.annotations", "such as example.com/name"},
		"oversized annotation":   {annotation("a", strings.Repeat("x", 300_000)), "spec.endpoint.annotations", "shorten them"},

		"flag of the store":        {arg(apiServer, "etcd-prefix", "/"), apiArg, "Berth owns --etcd-prefix; remove it, and choose the store with spec.dataStore"},
		"owned flag, dashes":       {arg(apiServer, "--etcd-prefix", ""), apiArg, "Berth owns --etcd-prefix"},
		"owned flag, underscores":  {arg(apiServer, "etcd_prefix", ""), apiArg, "Berth owns --etcd-prefix"},
		"owned flag, case, spaces": {arg(apiServer, " ETCD-Prefix\r\n", ""), apiArg, "Berth owns --etcd-prefix"},
		"flag of the endpoint":     {arg(apiServer, "advertise-address", ""), apiArg, "use spec.endpoint"},
		"flag of the network":      {arg(controllerManager, "cluster-cidr", ""), "spec.controlPlane.controllerManager.extraArgs[0]", "use spec.network"},
		"leader election":          {arg(scheduler, "leader-elect", "false"), "spec.controlPlane.scheduler.extraArgs[0]", "remove it"},
		"value in the name":        {arg(apiServer, "etcd-prefix=/", ""), apiArg, "put the rest in value"},
		"only dashes":              {arg(apiServer, "--", ""), apiArg, "a flag's name alone"},
		"NUL in a value":           {arg(apiServer, "v", "\x00"), apiArg, "NUL character; remove it"},

		"volume of another namespace": {mounts("other/keys", "/a"), volume + "[0]", "of this namespace"},
		"relative mount":              {mounts("a", "etc/a"), volume + "[0]", "absolute path"},
		"mount with a colon":          {mounts("a", "/a:b"), volume + "[0]", "without a colon"},
		"mount over the keys":         {mounts("a", "/etc"), volume + "[0]", "overlaps /etc/berth; choose another folder"},
		"mount among the keys":        {mounts("a", "/a/../etc/berth/b"), volume + "[0]", "overlaps /etc/berth"},
		"mount at the root":           {mounts("a", "/"), volume + "[0]", "choose another folder"},
		"mount twice":                 {mounts("a", "/a", "/a/"), volume + "[1]", "overlaps /a"},
	}.run(t)
}

func TestAcceptNormalises(t *testing.T) {
	full := func(s *v1alpha1.TenantClusterSpec) { *s = tt.FullSpec() }
	spellings{
		"every option":            {full, full},
		"version without v":       {version("1.32.0"), version("v1.32.0")},
		"version, case and CRLF":  {version(" V1.34.3\r\n"), version("v1.34.3")},
		"version of the future":   {version("v1.100.12"), version("v1.100.12")},
		"store name":              {store(" Fast\n"), store("fast")},
		"range with host bits":    {pods(" 10.244.1.7/16\r\n"), pods("10.244.0.0/16")},
		"domain":                  {domain("Cluster.Local. "), domain("cluster.local")},
		"host name":               {host(" API.Example.com.\r\n"), host("api.example.com")},
		"blank host":              {host(" "), host("")},
		"bracketed IPv6":          {host("[2001:DB8:0::1]"), host("2001:db8::1")},
		"IPv4 as IPv6":            {host("::ffff:192.0.2.1"), host("192.0.2.1")},
		"SANs":                    {sans(" *.Example.com", "1a.example.com"), sans("*.example.com", "1a.example.com")},
		"source range":            {sources("LoadBalancer", " 192.0.2.7/24"), sources("LoadBalancer", "192.0.2.0/24")},
		"flag name but not value": {arg(apiServer, " --Event_TTL\r\n", " $(A)\r\n"), arg(apiServer, "event-ttl", " $(A)\r\n")},
		"flag of another program": {arg(scheduler, "etcd-prefix", ""), arg(scheduler, "etcd-prefix", "")},
		"mounts side by side":     {mounts("Audit ", " /etc//berth2/\n", "/etc/A"), mounts("audit", "/etc/berth2", "/etc/A")},
	}.run(t)
}

func TestAcceptBoundsItsMessage(t *testing.T) {
	_, err := Accept(edited(version("latest"), sans(slices.Repeat([]string{"?"}, 64)...)))
	checkRefusal(t, err, "spec.version", "There are 60 more")
	testenv.Equal(t, "fields named", maxReported, strings.Count(err.Error(), "spec."))
}

func TestAcceptNeverQuotesAFlag(t *testing.T) {
	_, err := Accept(edited(arg(apiServer, "token=hunter2", ""), arg(scheduler, "kubeconfig", "hunter2")))
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want a refusal without the secret", err)
	}
}
