// Package check is the check command.
package check

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check that the cluster is fit for Berth, and that Berth is healthy",
		Long: "Check that the cluster is fit for Berth, and that Berth is healthy. It looks at every\n" +
			"namespace and changes nothing. The exit status is 1 if a check fails.",
		Args:              usage.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		SuggestFor:        []string{"doctor"},
	}
	flags := kube.AddFlags(cmd)
	cmd.Flag("namespace").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		found := gather(cmd.Context(), cluster)
		if err := cmd.Context().Err(); err != nil {
			return cluster.Explain(err)
		}
		return report(streams.Out, found.results())
	}
	return cmd
}

type outcome string

const (
	pass    outcome = "ok"
	info    outcome = "info"
	warn    outcome = "warning"
	unknown outcome = "unknown"
	fail    outcome = "failed"
)

var colors = map[outcome]terminal.Color{
	pass: terminal.Green, info: terminal.Plain, warn: terminal.Yellow, unknown: terminal.Yellow, fail: terminal.Red,
}

type result struct {
	outcome outcome
	subject string
	message string
}

// subject is the thing that a check looks at.
type subject string

func (s subject) is(o outcome, format string, args ...any) result {
	return result{outcome: o, subject: string(s), message: fmt.Sprintf(format, args...)}
}

// results lists the checks. Each is left out where an earlier one shows that it has no meaning.
func (f *facts) results() []result {
	if f.version.err != nil {
		return []result{subject("Cluster").is(fail, "%v", f.version.err)}
	}
	results := []result{
		subject("Cluster").is(pass, "%s answers", f.server),
		f.checkVersion(),
		f.checkStorage(),
		f.checkNodes(),
	}
	if f.notInstalled() {
		return append(results, subject("Berth").is(info, "not installed; install it with: %s", kube.InstallCommand))
	}
	results = append(results, f.checkKinds())
	results = append(results, f.checkOperators()...)
	results = append(results, f.checkPolicies())
	if len(f.missingKinds()) > 0 && f.kinds.err == nil {
		return results
	}
	results = append(results, f.checkStores()...)
	return append(append(results, f.checkTenants()), f.checkConcerns()...)
}

func report(out io.Writer, results []result) error {
	palette := terminal.PaletteFor(out)
	writer := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var failed []string
	for _, r := range results {
		fmt.Fprintf(writer, "%s\t%s\t%s\n", palette.Paint(colors[r.outcome], string(r.outcome)), terminal.Line(r.subject), terminal.Line(r.message))
		if r.outcome == fail {
			failed = append(failed, r.subject)
		}
	}
	if err := writer.Flush(); err != nil {
		return err
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed checks: %s", strings.Join(failed, ", "))
	}
	return nil
}
