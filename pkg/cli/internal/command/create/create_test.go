package create

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestCreate(t *testing.T) {
	const started = "Creating tenant \"demo\" in namespace \"team\", with Kubernetes v1.34.3.\n"
	const stays = "\nThe tenant exists, and starts by itself once it can. Follow it with: berth get demo -n team -w\nRemove it with: berth delete demo -n team"
	phase := func(phase v1alpha1.TenantPhase, message string) kubetest.Step {
		return kubetest.Edit(kubetest.Phase(phase, message))
	}
	for _, tc := range []struct {
		name   string
		exists bool
		args   []string
		script []kubetest.Step
		want   kubetest.Result
	}{
		{
			name:   "shows each step until Ready",
			script: []kubetest.Step{phase(v1alpha1.TenantProvisioning, "1 of 5"), phase(v1alpha1.TenantProvisioning, "3 of 5"), kubetest.Edit(kubetest.Ready)},
			want: kubetest.Result{Progress: started + "  1 of 5\n  3 of 5\nTenant \"demo\" is Ready at https://api.example.com:30443\n" +
				"Get its kubeconfig with: berth kubeconfig demo -n team > demo.kubeconfig\n"},
		},
		{
			name:   "Ready for an older spec is not Ready",
			script: []kubetest.Step{kubetest.Edit(kubetest.Ready, func(t *v1alpha1.TenantCluster) { t.Generation++ }), kubetest.Remove},
			want:   kubetest.Result{Progress: started, Err: `tenant "demo" was deleted before it became Ready`},
		},
		{
			name: "Pending", script: []kubetest.Step{phase(v1alpha1.TenantPending, "No such store.")},
			want: kubetest.Result{Progress: started, Err: "tenant \"demo\" cannot start: No such store.\n" +
				"It stays Pending until you correct it with: kubectl edit tenantcluster demo -n team" + stays},
		},
		{
			name: "Failed", script: []kubetest.Step{phase(v1alpha1.TenantFailed, "No such image.")},
			want: kubetest.Result{Progress: started, Err: "tenant \"demo\" failed to start: No such image.\n" +
				"Berth keeps trying. See more with: berth describe demo -n team" + stays},
		},
		{
			name: "hibernated meanwhile", script: []kubetest.Step{kubetest.Edit(kubetest.Hibernated)},
			want: kubetest.Result{Progress: started, Err: `tenant "demo" was hibernated before it became Ready; wake it with: berth wake demo -n team` + stays},
		},
		{name: "no wait", args: []string{"--wait=false"}, want: kubetest.Result{Progress: started + "Follow it with: berth get demo -n team -w\n"}},
		{
			name: "name taken", exists: true,
			want: kubetest.Result{Err: `tenant "demo" already exists in namespace "team"; choose another name, or see it with: berth describe demo -n team`},
		},
		{
			name: "no namespace", args: []string{"-n", "other"},
			want: kubetest.Result{Err: `namespace "other" does not exist; choose another with -n, or run: kubectl create namespace other`},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t)
			server.Script = tc.script
			if tc.exists {
				server.Put(kubetest.Tenant())
			}
			if diff := cmp.Diff(tc.want, server.Run(New, append([]string{"demo", "--version", "1.34.3"}, tc.args...)...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTimeout(t *testing.T) {
	got := kubetest.NewServer(t).Run(New, "demo", "--timeout", "1ms")
	if !strings.HasPrefix(got.Err, `timed out after 1ms waiting for tenant "demo" to become Ready`) || !strings.Contains(got.Err, "The tenant exists") {
		t.Errorf("got %+v", got)
	}
}

func TestExportNeedsNoCluster(t *testing.T) {
	const head = "apiVersion: berth.dev/v1alpha1\nkind: TenantCluster\nmetadata:\n  name: demo\n"
	for _, tc := range []struct {
		name string
		args []string
		want string
	}{
		{name: "only what was asked for", args: []string{"--version", "v1.32.0"}, want: head + "spec:\n  version: v1.32.0\n"},
		{
			name: "every flag, loosely spelled",
			args: []string{
				"-n", " shop ", "--version", " V1.34.3 ", "--replicas", "3", "--endpoint-type", "nodeport", "--host", "API.Example.com.",
				"--port", "30443", "--datastore", " fast", "--deletion-policy", "RETAIN", "--deletion-protection",
			},
			want: head + `  namespace: shop
spec:
  controlPlane:
    replicas: 3
  dataStore:
    name: fast
  deletionPolicy: Retain
  deletionProtection: true
  endpoint:
    host: api.example.com
    port: 30443
    type: NodePort
  version: v1.34.3
`,
		},
		{
			name: "IPv6 in brackets", args: []string{"--version", "1.100.0", "--host", "[FD00::1]"},
			want: head + "spec:\n  endpoint:\n    host: fd00::1\n  version: v1.100.0\n",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := kubetest.NewServer(t).Run(New, append([]string{" demo ", "--export", "--kubeconfig", t.TempDir() + "/absent"}, tc.args...)...)
			if diff := cmp.Diff(kubetest.Result{Out: tc.want}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadInputCreatesNothing(t *testing.T) {
	for args, want := range map[string]string{
		"":                        "create needs the name of a tenant",
		"demo other":              "create takes one name",
		"Demo":                    `"Demo" cannot name a tenant`,
		"demo --version 1.34":     `--version "1.34" is not a whole Kubernetes release`,
		"demo --version latest":   `--version "latest" is not a whole Kubernetes release`,
		"demo --version v1.34.03": `--version "v1.34.03" is not a whole Kubernetes release`,
		"demo --version v1.31.9":  `--version "v1.31.9" is too old`,
		"demo --workers -1":       "--workers must be from 0 to 250",
		"demo --worker-type pods": "--worker-type needs --workers",
		"demo --replicas 0":       "--replicas must be from 1 to 10",
		"demo --replicas 11":      "--replicas must be from 1 to 10",
		"demo --sleep-after 1s":   "--sleep-after must be at least 5s",
		"demo --sleep-after 1h --endpoint-type nodeport": "--sleep-after needs the gateway",
		"a.b --sleep-after 1h":                           "behind the gateway, NAME is part of a host",
		"demo --endpoint-type gateway --port 1":          "--host and --port have no effect",
		"demo --port 0":                                  "--port must be from 1 to 65535",
		"demo --port 65536":                              "--port must be from 1 to 65535",
		"demo --host https://a.b:6443":                   `--host "https://a.b:6443" is neither`,
		"demo --endpoint-type ingress":                   "--endpoint-type must be one of NodePort, LoadBalancer, ClusterIP",
		"demo --deletion-policy keep":                    "--deletion-policy must be one of Delete, Retain",
		"demo --datastore a_b":                           `--datastore "a_b" cannot name a DataStore`,
		"demo --timeout -1s":                             "--timeout cannot be negative",
	} {
		t.Run(args, func(t *testing.T) {
			server := kubetest.NewServer(t)
			got := server.Run(New, append(strings.Fields(args), "--wait=false")...)
			if !strings.HasPrefix(got.Err, want) || !strings.HasSuffix(got.Err, "Run 'berth create --help' for usage") || server.Tenant() != nil {
				t.Errorf("got %+v, want an error that starts with %q", got, want)
			}
		})
	}
}
