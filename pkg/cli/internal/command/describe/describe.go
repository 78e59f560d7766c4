// Package describe is the describe command.
package describe

import (
	"bytes"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "describe NAME",
		Short:      "Show a tenant's conditions, history and recent events",
		Example:    "  berth describe demo",
		Args:       usage.OneTenant,
		SuggestFor: []string{"status", "show"},
	}
	flags := kube.AddFlags(cmd)
	cmd.ValidArgsFunction = flags.CompleteTenant
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := flags.Connect()
		if err != nil {
			return err
		}
		t, err := cluster.Tenant(cmd.Context(), usage.TenantName(args[0]))
		if err != nil {
			return err
		}
		events, eventsErr := recentEvents(cmd.Context(), cluster, t)

		p := page{text: &bytes.Buffer{}, palette: terminal.PaletteFor(streams.Out), now: time.Now()}
		p.summary(cluster, t)
		p.conditions(t.Status.Conditions)
		p.history(t.Status)
		p.events(events, eventsErr)
		_, err = p.text.WriteTo(streams.Out)
		return err
	}
	return cmd
}
