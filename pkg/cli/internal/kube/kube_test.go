package kube_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func readTenant(genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{Use: "read"}
	flags := kube.AddFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := flags.Connect()
		if err == nil {
			_, err = cluster.Tenant(cmd.Context(), kubetest.Name)
		}
		return err
	}
	return cmd
}

func TestErrorsNameCauseAndNextStep(t *testing.T) {
	refuse := func(err error) kubetest.Step {
		return func(s *kubetest.Server) { s.Refuse["get tenantclusters"] = err }
	}
	for _, tc := range []struct {
		name  string
		setUp kubetest.Step
		args  []string
		want  string
	}{
		{name: "no tenant", want: `tenant "demo" not found in namespace "team"; list all tenants with: berth get -A` +
			"\nFor those that can be undeleted, add --deleted."},
		{
			name: "no namespace; the hint repeats the context but no credential",
			args: []string{"-n", "other", "--context", "management", "--token", "secret"},
			want: `tenant "demo" not found: namespace "other" does not exist; list all tenants with: berth get -A --context management` +
				"\nFor those that can be undeleted, add --deleted.",
		},
		{
			name: "no CRD", setUp: func(s *kubetest.Server) { s.WithoutBerth = true },
			want: "the cluster at SERVER does not have Berth installed; choose another with --context, or run: " + kube.InstallCommand,
		},
		{
			name: "unreachable", setUp: (*kubetest.Server).Stop,
			want: "cannot reach the cluster at SERVER: dial tcp SERVER: connect: connection refused; " +
				"check that it runs, and that --kubeconfig and --context name the right one",
		},
		{
			name: "forbidden by RBAC", setUp: refuse(kubetest.Forbidden("tenantclusters")),
			want: `tenantclusters is forbidden: User "ann" cannot do that; ask the cluster's administrator for a role that allows it`,
		},
		{
			name:  "forbidden by admission",
			setUp: refuse(apierrors.NewForbidden(schema.GroupResource{Resource: "tenantclusters"}, "demo", errors.New("exceeded quota"))),
			want:  `tenantclusters "demo" is forbidden: exceeded quota`,
		},
		{
			name: "denied by a policy", setUp: refuse(kubetest.Denied("TenantPolicy standard does not allow User ann")),
			want: "TenantPolicy standard does not allow User ann\nSee the namespace's rules and templates with: berth policy -n team",
		},
		{name: "denied by another rule", setUp: refuse(kubetest.Denied("the tenant is protected")), want: "the tenant is protected"},
		{
			name: "expired login", setUp: refuse(apierrors.NewUnauthorized("")),
			want: "the cluster at SERVER does not accept your credentials; log in again, or choose another with --context",
		},
		{name: "unknown context", args: []string{"--context", "other"}, want: `cannot use the kubeconfig: context "other" does not exist`},
		{
			name: "bad namespace", args: []string{"-n", "a/b"},
			want: "\"a/b\" cannot name a namespace: use up to 63 lower-case letters, digits and '-'\nRun 'berth read --help' for usage",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := kubetest.NewServer(t)
			if tc.setUp != nil {
				tc.setUp(server)
			}
			if diff := cmp.Diff(kubetest.Result{Err: tc.want}, server.Run(readTenant, tc.args...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestConnectGuessesNoAddress(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	missing := filepath.Join(t.TempDir(), "mistyped")
	named := `; "` + missing + `" in $KUBECONFIG does not exist`
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for _, tc := range []struct{ name, variable, flag, cause string }{
		{name: "an empty file", variable: empty},
		{name: "a missing file", variable: missing, cause: named},
		{name: "a list with a gap", variable: empty + "::" + missing, cause: named},
		{name: "the flag in place of the variable", variable: missing, flag: empty},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Setenv("KUBECONFIG", tc.variable)
			cmd := &cobra.Command{}
			flags := kube.AddFlags(cmd)
			if err := cmd.Flags().Set("kubeconfig", tc.flag); err != nil {
				t.Fatal(err)
			}
			want := "no cluster is configured" + tc.cause + "; name the management cluster with --kubeconfig, --context or $KUBECONFIG"
			if _, err := flags.Connect(); err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestQuote(t *testing.T) {
	for word, want := range map[string]string{"--type=merge": "--type=merge", "": "''", "a b": "'a b'", "$(it's)": `'$(it'\''s)'`} {
		if got := kube.Quote(word); got != want {
			t.Errorf("Quote(%q) = %s, want %s", word, got, want)
		}
	}
}
