package policyrules

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestSpec(t *testing.T) {
	const flag = "controlPlane: {scheduler: {extraArgs: [{name: event-ttl, value: hidden}]}}"
	s3 := func(fields string) string { return "backup: {destination: {s3: {" + fields + "}}}" }
	const sidecar, none = "controlPlane: {sidecars: [{name: a, image: 'example.com/kms:1'}]}", "No TenantPolicy of this namespace allows "
	for name, c := range map[string]struct{ policy, spec, want string }{
		"a sidecar needs a rule":   {"", sidecar, none + "the sidecar image example.com/kms:1; ask the platform's admin to list it in allowedSidecarImages"},
		"an image, in any version": {"allowedSidecarImages: ['example.com/kms:*']", sidecar, ""},
		"not one that only begins so": {
			"allowedSidecarImages: [example.com/kms]", sidecar, "the sidecar image example.com/kms:1 (allowedSidecarImages: example.com/kms)",
		},
		"a harmless annotation": {"", "controlPlane: {podAnnotations: {prometheus.io/port: '1'}}", ""},
		"any other needs a rule": {
			"", "controlPlane: {podAnnotations: {a/b: c}}", none + "the pod annotation a/b; ask the platform's admin to list it in allowedPodAnnotations",
		},
		"labels need none":          {"", "controlPlane: {podLabels: {a: b}}", ""},
		"but can be limited":        {"allowedLabels: ['cost/*']", "endpoint: {labels: {cost/a: b, egress: any}}", "the label egress (allowedLabels: cost/*)"},
		"no rule":                   {"", "version: v1.32.0, " + flag, ""},
		"a version in range":        {"allowedVersions: ' >= V1.33 '", "version: v1.33.0", ""},
		"one below it":              {"allowedVersions: '>=1.33'", "version: v1.32.9", "version v1.32.9 (allowedVersions: >=1.33)"},
		"a minor takes its patches": {"allowedVersions: '>=1.32, <=1.33'", "version: v1.33.9", ""},
		"alternatives":              {"allowedVersions: '1.32.x || 1.34.3'", "version: v1.34.4", "version v1.34.4 (allowedVersions: 1.32.x || 1.34.3)"},
		"a faulty range":            {"allowedVersions: newest", "version: v1.34.3", "version v1.34.3 (allowedVersions: newest)"},
		"an endpoint type": {
			"allowedEndpointTypes: [NodePort]", "endpoint: {type: LoadBalancer}", "an endpoint of type LoadBalancer (allowedEndpointTypes: NodePort)",
		},
		"a store":                 {"allowedDataStores: [' Fast']", "dataStore: {name: fast}", ""},
		"another":                 {"allowedDataStores: [a, b]", "dataStore: {name: c}", "DataStore c (allowedDataStores: a, b)"},
		"no flags":                {"allowExtraArgs: false", flag, "the flag --event-ttl of scheduler (allowExtraArgs: false)"},
		"a listed flag":           {"allowExtraArgs: false, allowedExtraArgs: [--Event_TTL]", flag, ""},
		"a list alone is a limit": {"allowedExtraArgs: [v]", flag, "the flag --event-ttl of scheduler (allowedExtraArgs: v)"},
		"a host, on any port":     {"allowedBackupHosts: [S3.example.com]", s3("endpoint: 'http://s3.example.com.:9000/x'"), ""},
		"on its one port": {
			"allowedBackupHosts: ['s3.example.com:9000']", s3("endpoint: s3.example.com"), "backups at s3.example.com (allowedBackupHosts: s3.example.com:9000)",
		},
		"a name below a domain": {"allowedBackupHosts: ['*.amazonaws.com']", s3("region: eu-west-1"), ""},
		"not one that only ends so": {
			"allowedBackupHosts: ['*.example.com']", s3("endpoint: myexample.com"), "backups at myexample.com (allowedBackupHosts: *.example.com)",
		},
		"an IPv6 address":  {"allowedBackupHosts: ['fd00::1']", s3("endpoint: 'https://[fd00::1]:9000'"), ""},
		"a webhook's host": {"allowedWebhookHosts: ['*.example.com']", "authorization: {webhook: {url: 'https://authz.example.com/review'}}", ""},
		"another webhook's": {
			"allowedWebhookHosts: [authz.example.com]", "authorization: {webhook: {url: 'https://other.example/review'}}",
			"the authorization webhook other.example (allowedWebhookHosts: authz.example.com)",
		},
		"a host as a user's name": {
			"allowedOIDCHosts: ['https://id.example.com/']", "authentication: {oidc: [{issuerURL: 'https://id.example.com@other.example'}]}",
			"the OIDC issuer other.example (allowedOIDCHosts: https://id.example.com/)",
		},
	} {
		var got []string
		for _, v := range (Set{parse[v1alpha1.TenantPolicy](t, "metadata: {name: p}, spec: {"+c.policy+"}")}).Spec(parse[v1alpha1.TenantClusterSpec](t, c.spec), "") {
			got = append(got, strings.TrimPrefix(v.String(), "TenantPolicy p does not allow "))
		}
		if diff := cmp.Diff(c.want, strings.Join(got, "; ")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestTheSpecWinsAndThenTheFirstPolicy(t *testing.T) {
	policies := parse[v1alpha1.TenantPolicyList](t, `items: [
		{metadata: {name: c}, spec: {defaults: {priorityClassName: c, nodeSelector: {c: c}, resources: {scheduler: {limits: {cpu: 1}}}}}},
		{metadata: {name: b}, spec: {defaults: {priorityClassName: b}}},
		{metadata: {name: a}, spec: {namespaceSelector: {matchLabels: {plan: other}}, defaults: {priorityClassName: a}}}]`)
	got := WithDefaults(parse[v1alpha1.TenantClusterSpec](t, "controlPlane: {nodeSelector: {own: own}}"), Select(policies.Items, nil).Defaults())
	want := parse[v1alpha1.TenantClusterSpec](t, "controlPlane: {nodeSelector: {own: own}, priorityClassName: b, scheduler: {resources: {limits: {cpu: 1}}}}")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
