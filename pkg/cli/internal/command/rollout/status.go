package rollout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"berth.dev/berth/internal/rolloutplan"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

func newStatus(streams genericiooptions.IOStreams) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status [NAME]",
		Aliases: []string{"list", "get"},
		Short:   "List the rollouts, or show one with its tenants",
		Example: `  berth rollout status
  berth rollout status to-1-34-3 --watch`,
	}
	connection, output := addFlags(cmd), addOutput(cmd)
	watch := cmd.Flags().BoolP("watch", "w", false, "First follow the rollout until it completes, or fail when it halts or can only wait")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *watch && len(args) == 0 {
			return usage.Errorf(cmd, "--watch needs the name of one rollout")
		}
		name, err := nameIn(cmd, args)
		if err = cmp.Or(err, output.check(cmd)); err != nil {
			return err
		}
		cluster, err := connection.Connect()
		if err != nil {
			return err
		} else if name == "" {
			return list(cmd.Context(), cluster, streams, output)
		}
		rollout, err := find(cmd.Context(), cluster, name)
		if err == nil && *watch {
			rollout, err = await(cmd.Context(), cluster, rollout, &change.Command{IOStreams: streams}, complete)
		}
		if err != nil {
			return err
		} else if output.format != "" {
			return output.print(streams.Out, rollout)
		}
		return show(streams.Out, rollout)
	}
	return cmd
}

func list(ctx context.Context, cluster *kube.Cluster, streams genericiooptions.IOStreams, output *outputFlag) error {
	raw, err := cluster.Find(ctx, kube.Query{Kind: kube.RolloutKind})
	switch {
	case err != nil:
		return cluster.Explain(err)
	case output.format != "":
		return output.print(streams.Out, raw)
	case len(raw.Items) == 0:
		fmt.Fprintln(streams.ErrOut, "There are no rollouts.")
		return nil
	}
	rows := [][]string{{"NAME", "PHASE", "TARGET", "WAVE", "DONE", "FAILED", "SKIPPED", "AGE"}}
	for i := range raw.Items {
		r, err := kube.Decode[v1alpha1.FleetRollout](&raw.Items[i])
		if err != nil {
			return err
		}
		n := rolloutplan.Count(r.Status.Tenants)
		rows = append(rows, []string{r.Name, string(r.Status.Phase), target(r), r.Status.Wave,
			fmt.Sprintf("%d/%d", n.Done, n.Total), fmt.Sprint(n.Failed), fmt.Sprint(n.Skipped), terminal.Age(r.CreationTimestamp.Time, time.Now())})
	}
	return table(streams.Out, rows)
}

func target(rollout *v1alpha1.FleetRollout) string {
	text := rollout.Spec.Version
	if rollout.Spec.RefreshComponents {
		text += "+components"
	}
	if name := rollout.Spec.TemplateName; name != "" {
		text += "+template/" + name
	}
	return strings.TrimPrefix(text, "+")
}

func show(out io.Writer, rollout *v1alpha1.FleetRollout) error {
	fmt.Fprintf(out, "Rollout %s, to %s: %s\n%s\n", rollout.Name, terminal.Line(target(rollout)), terminal.Cell(string(rollout.Status.Phase)),
		cmp.Or(terminal.Line(message(rollout)), "Berth's operator has not seen it."))
	if len(rollout.Status.Tenants) == 0 {
		return nil
	}
	rows := [][]string{{"WAVE", "NAMESPACE", "NAME", "STATE", "WHY"}}
	for _, t := range rollout.Status.Tenants {
		rows = append(rows, []string{t.Wave, t.Namespace, t.Name, string(t.State), why(t)})
	}
	fmt.Fprintln(out)
	return table(out, rows)
}
