package cli

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
	"berth.dev/berth/pkg/project"
)

func run(t *testing.T, server *kubetest.Server, args ...string) (string, error) {
	t.Helper()
	server.Kubeconfig()
	streams, _, out, _ := genericiooptions.NewTestIOStreams()
	root := New(streams)
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestUsageErrorsSayHowToGetHelp(t *testing.T) {
	for args, want := range map[string]string{
		"crate demo":              "unknown command \"crate\"; did you mean create?\nRun 'berth --help' for usage",
		"crate demo --replicas 3": "unknown command \"crate\"; did you mean create?\nRun 'berth --help' for usage",
		"completion zhs":          "unknown command \"zhs\"; did you mean zsh?\nRun 'berth completion --help' for usage",
		"completion bogus":        "unknown command \"bogus\"; use one of bash, fish, powershell, zsh\nRun 'berth completion --help' for usage",
		"kubeconfig a --ttl 1y":   "--ttl takes days, hours, minutes and seconds, such as 3d, 1h30m or 90s, not \"1y\"\nRun 'berth kubeconfig --help' for usage",
		"help crate":              "unknown command \"crate\"; did you mean create?\nRun 'berth --help' for usage",
		"--version":               "unknown flag: --version; did you mean berth version?\nRun 'berth --help' for usage",
		"host ad x --labels a=b": "unknown command \"ad\"; there are add, list, retry and reuse, and kubectl delete host removes one\nRun " +
			"'berth host --help' for usage",
		"host list a b":                 "list takes the name of one host, but got 2\nRun 'berth host list --help' for usage",
		"rollout status -w":             "--watch needs the name of one rollout\nRun 'berth rollout status --help' for usage",
		"rollout status -o wide":        "--output must be one of json, yaml, not \"wide\"\nRun 'berth rollout status --help' for usage",
		"delete a --timeout=-1s":        "--timeout cannot be negative; 0 means no limit\nRun 'berth delete --help' for usage",
		"get --colour":                  "unknown flag: --colour\nRun 'berth get --help' for usage",
		"check now":                     "check takes no arguments, but got \"now\"\nRun 'berth check --help' for usage",
		"version -o xml":                "--output must be one of json, yaml, not \"xml\"\nRun 'berth version --help' for usage",
		"join-command":                  "join-command needs the name of a tenant\nRun 'berth join-command --help' for usage",
		"upgrade demo":                  "upgrade needs --version, the Kubernetes release to reach\nRun 'berth upgrade --help' for usage",
		"kubeconfig a --context-name=b": "--context-name needs --merge\nRun 'berth kubeconfig --help' for usage",
	} {
		t.Run(args, func(t *testing.T) {
			if out, err := run(t, kubetest.NewServer(t), strings.Fields(args)...); out != "" || err == nil || err.Error() != want {
				t.Errorf("got %q and %v, want the error %q", out, err, want)
			}
		})
	}
}

func TestOutput(t *testing.T) {
	for _, tc := range []struct {
		args []string
		want string
	}{
		{nil, "Available Commands:"},
		{[]string{"-n", "team", "get", "-o", "name"}, "tenantcluster.berth.dev/demo\n"},
		{[]string{"--context", "absent", "version"}, "berth " + project.Build().Version + " ("},
		{[]string{"completion", "bash"}, "__start_berth"},
		{[]string{"__complete", "describe", "d"}, "demo\n:4\n"},
		{[]string{"__complete", "wake", "d"}, "demo\n:4\n"},
		{[]string{"__complete", "restore", "demo", "--from", ""}, "nightly\n:4\n"},
		{[]string{"__complete", "get", "-n", ""}, "team\n:4\n"},
		{[]string{"__complete", "get", "--context", ""}, "management\n:4\n"},
		{[]string{"__complete", "create", "a", "--deletion-policy", ""}, "Delete\nRetain\nPurge\n:4\n"},
	} {
		t.Run(strings.Join(tc.args, " "), func(t *testing.T) {
			backup := kubetest.Object("berth.dev/v1alpha1", "TenantBackup", "namespace: team, name: nightly", "")
			if out, err := run(t, kubetest.NewServer(t, kubetest.Tenant(), backup), tc.args...); err != nil || !strings.Contains(out, tc.want) {
				t.Errorf("got %q and %v, want %q in it", out, err, tc.want)
			}
		})
	}
}

func TestVersionNeedsNoCluster(t *testing.T) {
	server := kubetest.NewServer(t)
	server.Stop()
	for _, format := range []string{"json", "yaml"} {
		var got project.Info
		out, err := run(t, server, "version", "-o", format)
		if err := errors.Join(err, yaml.UnmarshalStrict([]byte(out), &got)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(project.Build(), got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAsKubectlPlugin(t *testing.T) {
	args := os.Args
	t.Cleanup(func() { os.Args = args })
	os.Args = []string{"bin/kubectl-berth"}
	server := kubetest.NewServer(t)

	help, _ := run(t, server, "create", "--help")
	if !strings.Contains(help, "  kubectl berth create NAME") || strings.Contains(help, "  berth ") {
		t.Errorf("help: %s", help)
	}
	if _, err := run(t, server, "describe", "demo"); err == nil || !strings.Contains(err.Error(), ": kubectl berth get -A\n") {
		t.Errorf("hint: %v", err)
	}
}

func TestErrorsFromTheClusterStayText(t *testing.T) {
	server := kubetest.NewServer(t)
	server.Refuse["list tenantclusters"] = errors.New("a\x1b[2Jb")
	if _, err := run(t, server, "get"); err == nil || !strings.HasSuffix(err.Error(), "a[2Jb") {
		t.Errorf("got %q", err)
	}
}

func TestATenantOfClusterAPIIsChangedThere(t *testing.T) {
	tenant := kubetest.Tenant(kubetest.Ready, kubetest.Reason(v1alpha1.ConditionPaused, metav1.ConditionTrue, v1alpha1.ReasonOwnerPaused,
		"Until spec.paused is false."))
	tenant.OwnerReferences = []metav1.OwnerReference{{Kind: "BerthControlPlane", Name: "plane", Controller: new(true)}}
	for args, want := range map[string]string{
		"upgrade demo --version v1.35.0": "set spec.version (unless its Cluster's topology does) there: kubectl edit berthcontrolplane plane -n team",
		"resume demo":                    "paused with its owner. Until spec.paused is false.",
		"hibernate demo":                 "set spec.hibernated there",
		"rotate demo":                    "set spec.certificates.rotation there",
		"delete demo --yes":              "kubectl delete clusters.cluster.x-k8s.io demo -n team",
	} {
		if _, err := run(t, kubetest.NewServer(t, tenant), strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", args, err, want)
		}
	}
}

func TestUpgradeRemovesARolloutsMinimum(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready, kubetest.Annotation(v1alpha1.MinimumVersionAnnotation, "v1.34.9")))
	if out, err := run(t, server, "describe", "demo"); err != nil || !strings.Contains(out, "a rollout raised it") {
		t.Errorf("got %q and %v", out, err)
	}
	_, err := run(t, server, "upgrade", "demo", "--version", "v1.34.4", "--wait=false")
	if diff := cmp.Diff([]any{nil, "v1.34.4", 0}, []any{err, server.Tenant().Spec.Version, len(server.Tenant().Annotations)}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoFlagReachesAnAddedCommand(t *testing.T) {
	if New(genericiooptions.NewTestIOStreamsDiscard()).HasPersistentFlags() {
		t.Error("the root has persistent flags")
	}
}
