package dashboard

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		args    string
		prepare func(*kubetest.Server)
		want    string
	}{
		"an argument":                   {args: "demo", want: `dashboard takes no arguments, but got "demo"`},
		"a bad selector":                {args: "-l ==", want: `--selector "=="`},
		"a bad port":                    {args: "--port 70000", want: "--port must be from 0 to 65535, not 70000"},
		"a taken port":                  {args: "--port TAKEN", want: "choose another --port"},
		"an address for a private page": {args: "--address 127.0.0.2", want: "--address needs --shared"},
		"a name for an address":         {args: "--shared --address here", want: `--address must be an IP address, not "here"`},
		"a certificate alone":           {args: "--shared --tls-cert-file a", want: "--tls-cert-file and --tls-key-file go together"},
		"TLS and none":                  {args: "--shared --tls-cert-file a --tls-key-file b --plain-http", want: "--plain-http uses no certificate"},
		"no such certificate":           {args: "--shared --tls-cert-file a --tls-key-file b", want: "cannot use --tls-cert-file and --tls-key-file"},
		"no cluster":                    {prepare: (*kubetest.Server).Stop, want: "cannot reach the cluster"},
		"no Berth":                      {prepare: func(s *kubetest.Server) { s.WithoutBerth = true }, want: "does not have Berth installed"},
		"no right": {
			prepare: func(s *kubetest.Server) { s.Refuse["list tenantclusters"] = kubetest.Forbidden("tenantclusters") }, want: "ask the cluster's administrator"},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t)
			if c.prepare != nil {
				c.prepare(server)
			}
			args := strings.Replace(c.args, "TAKEN", server.URL[strings.LastIndex(server.URL, ":")+1:], 1)
			if got := server.Run(New, strings.Fields(args)...); got.Out != "" || !strings.Contains(got.Err, c.want) {
				t.Errorf("got %+v, want the error %q", got, c.want)
			}
		})
	}
}

// firstFrame runs the command until the page would have been drawn. It returns each section as its state and keys.
func firstFrame(t *testing.T, args ...string) (sections map[string]string, progress string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	var stderr strings.Builder
	cmd, ended := New(genericiooptions.IOStreams{Out: out, ErrOut: &stderr}), make(chan error, 1)
	cmd.SetArgs(append([]string{}, args...))
	go func() {
		err := cmd.ExecuteContext(ctx)
		ended <- errors.Join(err, out.CloseWithError(err))
	}()
	address, err := bufio.NewReader(printed).ReadString('\n')
	must(err)
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/[A-Z2-7]{26}/\n$`).MatchString(address) {
		t.Fatalf("it printed %q", address)
	}

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSpace(address)+"events", nil)
	must(err)
	response, err := http.DefaultClient.Do(request)
	must(err)
	defer func() { _ = response.Body.Close() }()
	line, err := bufio.NewReader(response.Body).ReadString('\n')
	var frame struct {
		Sections map[string]struct {
			State string
			Put   map[string]any
		}
	}
	must(errors.Join(err, json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &frame)))
	interrupt()
	must(<-ended)

	sections = map[string]string{}
	for name, section := range frame.Sections {
		sections[name] = strings.Join(append([]string{section.State}, slices.Sorted(maps.Keys(section.Put))...), " ")
	}
	return sections, stderr.String()
}

func TestWhatIsShown(t *testing.T) {
	const advice = "Open this address in a browser, and keep it to yourself. Ctrl-C stops the page.\n"
	const noPools = "Warning: This cluster has no TenantPools: its Berth is older than this program, or was removed.\n"
	missing := apierrors.NewNotFound(schema.GroupResource{}, "")
	sections := func(tenants, deleted string) map[string]string {
		return map[string]string{"tenants": "live " + tenants, "pools": "unavailable", "deleted": deleted, "stores": "live default", "rollouts": "live"}
	}
	for name, c := range map[string]struct {
		args     string
		refuse   map[string]error
		want     map[string]string
		warnings string
	}{
		"the context's namespace": {want: sections("team/demo", "live"), warnings: noPools},
		"all namespaces":          {args: "-A", want: sections("other/green team/demo", "live other/old"), warnings: noPools},
		"a selector":              {args: "-A -l tier=gold", want: sections("other/green", "live other/old"), warnings: noPools},
		"only tenants": {
			args: "-n other",
			refuse: map[string]error{
				"list datastores": kubetest.Forbidden("datastores"), "list deletedtenants": kubetest.Forbidden("deletedtenants"), "list fleetrollouts": missing,
			},
			want: map[string]string{
				"tenants": "live other/green", "pools": "unavailable", "deleted": "unavailable", "stores": "unavailable", "rollouts": "unavailable",
			},
			warnings: "Warning: You may not list and watch DeletedTenants, so none is shown.\n" + noPools +
				"Warning: This cluster has no FleetRollouts: its Berth is older than this program, or was removed.\n" +
				"Warning: You may not list and watch DataStores, so none is shown.\n"},
	} {
		t.Run(name, func(t *testing.T) {
			server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready),
				kubetest.Object("berth.dev/v1alpha1", "TenantCluster", "namespace: other, name: green, labels: {tier: gold}", ""),
				kubetest.Object("berth.dev/v1alpha1", "DeletedTenant", "namespace: other, name: old", ""),
				kubetest.Object("berth.dev/v1alpha1", "DataStore", "name: default", ""))
			server.Refuse["list tenantpools"] = missing
			maps.Copy(server.Refuse, c.refuse)
			server.Kubeconfig()
			got, progress := firstFrame(t, strings.Fields(c.args)...)
			if diff := cmp.Diff([]any{c.want, c.warnings + advice}, []any{got, progress}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
