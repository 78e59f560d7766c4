// Package describe is the describe command.
package describe

import (
	"bytes"
	"context"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// New returns the command.
func New(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "describe NAME",
		Short:      "Show a tenant's conditions, history and recent events",
		Example:    "  berth describe demo",
		SuggestFor: []string{"status", "show"},
	}
	kube.AddFlags(cmd).RunOnTenant(func(ctx context.Context, cluster *kube.Cluster, name string) error {
		t, raw, err := cluster.RawTenant(ctx, name)
		if err != nil {
			return err
		}
		events, eventsErr := recentEvents(ctx, cluster, t)

		p := page{text: &bytes.Buffer{}, palette: terminal.PaletteFor(streams.Out), now: time.Now()}
		p.summary(cluster, t, p.life(ctx, cluster, t))
		p.origins(t, raw)
		p.conditions(t.Status.Conditions)
		p.history(t.Status)
		p.events(events, eventsErr)
		_, err = p.text.WriteTo(streams.Out)
		return err
	})
	return cmd
}
