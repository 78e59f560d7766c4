package kubeconfig

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

const merged = "demo.team.berth"

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// issued is a tenant's kubeconfig whose entries have the names of the user's own.
func issued(authority, moreCluster, moreUser string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: management
clusters: [{name: management, cluster: {server: "https://api.example.com:30443", certificate-authority-data: %s, %s}}]
users: [{name: management, user: {client-certificate-data: %s, client-key-data: %s, %s}}]
contexts: [{name: management, context: {cluster: management, user: management}}]
`, encode(authority), moreCluster, encode("certificate"), encode("key"), moreUser)
}

func secret(value string) client.Object {
	return kubetest.Object("v1", "Secret", "name: demo-kubeconfig, namespace: team", fmt.Sprintf("data: {value: %q}", encode(value)))
}

func load(t *testing.T, path string) *api.Config {
	t.Helper()
	config, err := clientcmd.LoadFromFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func merge(t *testing.T, server *kubetest.Server, args ...string) {
	t.Helper()
	if got := server.Execute(t.Context(), New, append([]string{"demo", "--merge"}, args...)...); got.Err != "" || got.Out != "" {
		t.Fatalf("got %+v", got)
	}
}

func TestPrint(t *testing.T) {
	const next = "\nSee more with: berth describe demo -n team"
	ready, plain, edited := kubetest.Tenant(kubetest.Ready), issued("ca", "", ""), issued("ca", "", "exec: {command: program}")
	for _, tc := range []struct {
		name    string
		objects []client.Object
		want    kubetest.Result
	}{
		{"as it is", []client.Object{ready, secret(plain)}, kubetest.Result{Out: plain}},
		{"with a plugin", []client.Object{ready, secret(edited)}, kubetest.Result{
			Out: edited, Progress: "Warning: this kubeconfig runs a program, which Berth's never do. Read it before you use it.\n",
		}},
		{"not yet", []client.Object{kubetest.Tenant(kubetest.Phase(v1alpha1.TenantProvisioning, "1 of 5"))}, kubetest.Result{
			Err: `tenant "demo" has no kubeconfig yet: 1 of 5` + next,
		}},
		{"missing", []client.Object{ready}, kubetest.Result{Err: `the kubeconfig Secret "demo-kubeconfig" of tenant "demo" is missing` + next}},
		{"empty", []client.Object{ready, secret("")}, kubetest.Result{
			Err: `the kubeconfig Secret "demo-kubeconfig" of tenant "demo" has nothing under the key "value"` + next,
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, kubetest.NewServer(t, tc.objects...).Run(New, "demo")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMergeAddsOnlyAddressAndKeys(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready),
		secret(issued("ca", "proxy-url: 'https://proxy.example.com', insecure-skip-tls-verify: true", "exec: {command: program}, tokenFile: file")))
	path := server.Kubeconfig()
	want := load(t, path)
	want.Clusters[merged] = &api.Cluster{LocationOfOrigin: path, Server: "https://api.example.com:30443", CertificateAuthorityData: []byte("ca")}
	want.AuthInfos[merged] = &api.AuthInfo{LocationOfOrigin: path, ClientCertificateData: []byte("certificate"), ClientKeyData: []byte("key")}
	want.Contexts[merged] = &api.Context{LocationOfOrigin: path, Cluster: merged, AuthInfo: merged}

	merge(t, server)
	first := load(t, path)
	if diff := cmp.Diff(want, first, cmpopts.IgnoreFields(api.Cluster{}, "Extensions"),
		cmpopts.IgnoreFields(api.AuthInfo{}, "Extensions"), cmpopts.IgnoreFields(api.Context{}, "Extensions")); diff != "" {
		t.Error(diff)
	}
	merge(t, server)
	if diff := cmp.Diff(first, load(t, path)); diff != "" {
		t.Errorf("a second merge changed the file: %s", diff)
	}
}

func TestMergeFollowsATenantThatWasMadeAgain(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready), secret(issued("old", "", "")))
	path := server.Kubeconfig()
	merge(t, server)
	config := load(t, path)
	config.Contexts[merged].Namespace = "mine"
	if err := clientcmd.WriteToFile(*config, path); err != nil {
		t.Fatal(err)
	}
	server.Put(secret(issued("new", "", "")))
	merge(t, server)
	if config = load(t, path); string(config.Clusters[merged].CertificateAuthorityData) != "new" || config.Contexts[merged].Namespace != "mine" {
		t.Errorf("got %+v and %+v", config.Clusters[merged], config.Contexts[merged])
	}
}

func TestMergeMakesAPrivateFileAndSetsItsFirstContext(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready), secret(issued("ca", "", "")))
	path := filepath.Join(t.TempDir(), "config")
	t.Setenv("KUBECONFIG", path)
	merge(t, server, "--server", server.URL, "-n", kubetest.Namespace)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || load(t, path).CurrentContext != merged {
		t.Errorf("got %v, %v, %+v", info, err, load(t, path))
	}
}

func TestRefusedMergeChangesNothing(t *testing.T) {
	good := issued("ca", "", "")
	for _, tc := range []struct{ name, value, args, want string }{
		{"the user's own name", good, "--context-name management", `already uses the name "management"`},
		{"same tenant name in another management cluster", good, "", `already uses the name "demo.team.berth"`},
		{"not YAML", "{", "--context-name other", "does not hold a kubeconfig"},
		{"no context", "apiVersion: v1\nkind: Config", "--context-name other", "has no current context"},
		{"plain HTTP", strings.Replace(good, "https:", "http:", 1), "--context-name other", "not an https URL"},
		{"key in a file", strings.Replace(good, "client-key-data", "client-key", 1), "--context-name other", "lacks an embedded"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			ready := kubetest.Tenant(kubetest.Ready)
			first, second := kubetest.NewServer(t, ready, secret(issued("first", "", ""))), kubetest.NewServer(t, ready, secret(tc.value))
			path := first.Kubeconfig()
			merge(t, first)
			before := load(t, path)
			got := second.Execute(t.Context(), New, strings.Fields("demo --merge --server "+second.URL+" "+tc.args)...)
			if diff := cmp.Diff(before, load(t, path)); diff != "" || !strings.Contains(got.Err, tc.want) {
				t.Errorf("got %+v, want an error with %q\n%s", got, tc.want, diff)
			}
		})
	}
}

func TestWhoMayNotReadTheSecretIsPointedToAnAccess(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant(kubetest.Ready))
	server.Refuse["get secrets"] = kubetest.Forbidden("secrets")
	if got := server.Run(New, "demo"); !strings.HasSuffix(got.Err, "with: berth access grant demo -n team --user USER --role ROLE") {
		t.Errorf("got %+v", got)
	}
}
