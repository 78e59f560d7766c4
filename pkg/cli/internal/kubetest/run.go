package kubetest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

// Result is what a command printed and returned. The server's address reads SERVER in it.
type Result struct {
	Out, Progress, Err string
}

// Kubeconfig writes a kubeconfig for the server, makes it $KUBECONFIG, and returns its path.
func (s *Server) Kubeconfig() string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "config")
	config := fmt.Appendf(nil, `
apiVersion: v1
kind: Config
current-context: management
clusters: [{name: management, cluster: {server: %q}}]
users: [{name: management, user: {token: ann}}]
contexts: [{name: management, context: {cluster: management, user: management, namespace: %s}}]
`, s.URL, Namespace)
	if err := os.WriteFile(path, config, 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.t.Setenv("KUBECONFIG", path)
	return path
}

// Run runs a subcommand of berth with a fresh kubeconfig for the server.
func (s *Server) Run(newCommand func(genericiooptions.IOStreams) *cobra.Command, args ...string) Result {
	s.t.Helper()
	s.Kubeconfig()
	return s.Execute(s.t.Context(), newCommand, args...)
}

// Execute is Run with the caller's context and $KUBECONFIG.
func (s *Server) Execute(ctx context.Context, newCommand func(genericiooptions.IOStreams) *cobra.Command, args ...string) Result {
	streams, _, out, progress := genericiooptions.NewTestIOStreams()
	cmd := newCommand(streams)
	root := &cobra.Command{Use: "berth", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(cmd)
	root.SetArgs(append([]string{cmd.Name()}, args...))
	message := ""
	if err := root.ExecuteContext(ctx); err != nil {
		message = err.Error()
	}

	// The lock orders the server's writes before the test's reads.
	s.mutex.Lock()
	defer s.mutex.Unlock()
	hide := strings.NewReplacer(s.URL, "SERVER", strings.TrimPrefix(s.URL, "http://"), "SERVER").Replace
	return Result{Out: hide(out.String()), Progress: hide(progress.String()), Err: hide(message)}
}
