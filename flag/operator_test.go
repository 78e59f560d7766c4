package flag

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
)

func parse(args string, environment map[string]string) (*pflag.FlagSet, error) {
	var settings Operator
	flags := pflag.NewFlagSet("operator", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	settings.Register(flags)
	if err := flags.Parse(strings.Fields(args)); err != nil {
		return nil, err
	}
	lookup := func(name string) (string, bool) {
		value, ok := environment[name]
		return value, ok
	}
	if err := FromEnvironment(flags, lookup); err != nil {
		return nil, err
	}
	return flags, settings.Complete()
}

func TestAcceptedSettings(t *testing.T) {
	type values = map[string]string
	for name, c := range map[string]struct {
		args              string
		environment, want values
	}{
		"defaults": {want: values{
			"namespace": "berth-system", "leader-elect": "true", "etcd-image": "registry.k8s.io/etcd:3.6.17-0",
			"default-store-replicas": "3", "default-store-size": "8Gi", "versions": "[v1.32.3,v1.33.4,v1.34.3,v1.35.4,v1.36.3,v1.37.2]",
		}},
		"addons follow the registry": {args: "--image-registry=example.com", want: values{
			"coredns-image":             "example.com/coredns/coredns:v1.14.6",
			"konnectivity-server-image": "example.com/kas-network-proxy/proxy-server:v0.36.0",
			"konnectivity-agent-image":  "example.com/kas-network-proxy/proxy-agent:v0.36.0",
		}},
		"named addon images stay": {args: "--coredns-image=dns:1 --konnectivity-server-image=server:2 --konnectivity-agent-image=agent:3",
			want: values{"coredns-image": "dns:1", "konnectivity-server-image": "server:2", "konnectivity-agent-image": "agent:3"}},
		"versions are respelt and sorted by number": {environment: values{"BERTH_VERSIONS": "1.100.0, V1.33.10 ,v1.33.9"},
			want: values{"versions": "[v1.33.9,v1.33.10,v1.100.0]"}},
		"a grace period in days":  {args: "--deletion-grace-period=1d12h", want: values{"deletion-grace-period": "1d12h"}},
		"a grace period in hours": {args: "--deletion-grace-period=72h", want: values{"deletion-grace-period": "3d"}},
		"no grace period":         {args: "--deletion-grace-period=0", want: values{"deletion-grace-period": "0s"}},
		"no versions":             {args: "--versions=", want: values{"versions": "[]"}},
		"etcd follows the registry": {args: "--image-registry=mirror.example.com/k8s/",
			want: values{"image-registry": "mirror.example.com/k8s", "etcd-image": "mirror.example.com/k8s/etcd:3.6.17-0"}},
		"a named etcd image stays":    {args: "--image-registry=example.com --etcd-image=etcd:1", want: values{"etcd-image": "etcd:1"}},
		"ranges replace the defaults": {args: "--blocked-ranges=192.0.2.7/24,,2001:db8::/32", want: values{"blocked-ranges": "192.0.2.0/24,2001:db8::/32"}},
		"no ranges":                   {args: "--blocked-ranges=", want: values{"blocked-ranges": ""}},
		"variables are trimmed": {environment: values{"BERTH_FAILED_AFTER": " 5m\n", "BERTH_DEFAULT_STORE": "false"},
			want: values{"failed-after": "5m0s", "default-store": "false"}},
		"a flag beats its variable": {args: "--workers=2", environment: values{"BERTH_WORKERS": "many"}, want: values{"workers": "2"}},
	} {
		t.Run(name, func(t *testing.T) {
			flags, err := parse(c.args, c.environment)
			if err != nil {
				t.Fatal(err)
			}
			got := values{}
			for flag := range c.want {
				got[flag] = flags.Lookup(flag).Value.String()
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestRefusedSettings(t *testing.T) {
	for args, want := range map[string]string{
		"--namespace=Berth":                    "--namespace must be the name of a namespace",
		"--workers=0 --failed-after=0s":        "--workers must be at least 1\n--failed-after must be a positive duration",
		"--image-registry=https://example.com": "--image-registry must be a registry without a scheme",
		"--deletion-grace-period=7":            `"--deletion-grace-period" flag: not a valid duration`,
		"--deletion-grace-period=-1h":          `"--deletion-grace-period" flag: not a valid duration`,
		"--tenant-metrics-interval=1s":         "--tenant-metrics-interval must be 0, or at least 5s",
		"--image-registry=":                    "--image-registry must be",
		"--image=https://berth":                "--image must be an image",
		"--image-pull-policy=Sometimes":        "--image-pull-policy must be Always, IfNotPresent or Never",
		"--etcd-image=docker://etcd":           "--etcd-image must be an image",
		"--coredns-image=https://dns":          "--coredns-image must be an image",
		"--konnectivity-server-image=oci://a":  "--konnectivity-server-image must be an image",
		"--konnectivity-agent-image=oci://a":   "--konnectivity-agent-image must be an image",
		"--versions=v1.33.4,latest":            `--versions must list whole releases, such as v1.34.3, not "latest"`,
		"--versions=1.33,v1.34.3":              `not "1.33"`,
		"--versions=v1.35.0-rc.1":              `not "v1.35.0-rc.1"`,
		"--default-store-replicas=2":           "--default-store-replicas must be 1 or 3",
		"--default-store-size=255Mi":           "--default-store-size must be at least 256Mi",
		"--blocked-ranges=192.0.2.1":           `"192.0.2.1" is not a CIDR`,
		"--blocked-ranges=0.0.0.0/0":           `"0.0.0.0/0" is not a CIDR of /1 or smaller`,
	} {
		if _, err := parse(args, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestEachBadVariableIsNamed(t *testing.T) {
	_, err := parse("", map[string]string{"BERTH_WORKERS": "many", "BERTH_DEBUG": "perhaps"})
	if err == nil || !strings.Contains(err.Error(), "BERTH_WORKERS") || !strings.Contains(err.Error(), "BERTH_DEBUG") {
		t.Errorf("got %v", err)
	}
}
