// Package version is the version command.
package version

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
	"berth.dev/berth/pkg/project"
)

var formats = []string{"json", "yaml"}

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "version",
		Short:             "Print this program's version",
		Long:              "Print this program's version. No cluster is contacted; check shows the operator's.",
		Args:              usage.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	// Accepted and unused, so that an alias that adds --context works with every command.
	kube.AddFlags(cmd)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })

	output := cmd.Flags().StringP("output", "o", "", "Output format: json or yaml")
	usage.Suggest(cmd, "output", formats...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		format, err := usage.Choice("output", *output, formats...)
		if err != nil {
			return usage.Errorf(cmd, "%w", err)
		}
		return write(streams.Out, project.Build(), format)
	}
	return cmd
}

func write(out io.Writer, build project.Info, format string) error {
	switch format {
	case "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(build)
	case "yaml":
		text, _ := yaml.Marshal(build) // It holds only texts.
		_, err := out.Write(text)
		return err
	}
	commit := ""
	if build.Commit != "" {
		commit = fmt.Sprintf("commit %.12s, ", build.Commit)
	}
	_, err := fmt.Fprintf(out, "berth %s (%s%s, %s)\n", build.Version, commit, build.GoVersion, build.Platform)
	return err
}
