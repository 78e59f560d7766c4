package rollout

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/rolloutplan"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
	"berth.dev/berth/pkg/cli/internal/usage"
)

func newPause(streams genericiooptions.IOStreams) *cobra.Command {
	return editing(streams, &cobra.Command{
		Use:     "pause NAME",
		Short:   "Start no further tenant; those under way go on",
		Example: "  berth rollout pause to-1-34-3",
	}, func(rollout *v1alpha1.FleetRollout) { rollout.Spec.Paused = true })
}

func newResume(streams genericiooptions.IOStreams) *cobra.Command {
	return editing(streams, &cobra.Command{
		Use:   "resume NAME",
		Short: "Go on with a paused rollout, or try a halted one's failed tenants again",
		Long: "Go on with a paused rollout, or try a halted one's failed tenants again. One that has halted because\n" +
			"its template was edited starts again from its first wave, with the template as it is now.",
		Example: "  berth rollout resume to-1-34-3",
	}, func(rollout *v1alpha1.FleetRollout) {
		rollout.Spec.Paused = false
		delete(rollout.Annotations, v1alpha1.PausedAnnotation)
		stopped := rollout.Status.Phase == v1alpha1.RolloutHalted || rollout.Status.Phase == v1alpha1.RolloutWaiting
		edited := slices.ContainsFunc(rollout.Status.Conditions, func(c metav1.Condition) bool { return c.Reason == v1alpha1.ReasonTemplateChanged })
		if stopped && (edited || rolloutplan.Count(rollout.Status.Tenants).Failed > 0) {
			rollout.Spec.Retry = rollout.Status.Retry + 1
		}
	})
}

// editing makes cmd one that edits a rollout, and waits until the operator has seen that.
func editing(streams genericiooptions.IOStreams, cmd *cobra.Command, edit func(*v1alpha1.FleetRollout)) *cobra.Command {
	connection, flags := addFlags(cmd), change.New(cmd, streams)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name, err := usage.OneName(cmd, args, kube.RolloutKind.Kind, "rollout")
		if err != nil {
			return err
		}
		cluster, err := connection.Connect()
		if err != nil {
			return err
		}
		rollout, err := find(cmd.Context(), cluster, name)
		if err != nil {
			return err
		}
		patch := client.MergeFrom(rollout.DeepCopy())
		if edit(rollout); flags.Export {
			return flags.Print(rollout)
		}
		if err := cluster.Patch(cmd.Context(), rollout, patch); err != nil || !flags.Wait {
			return cluster.Explain(err)
		}
		rollout, err = await(cmd.Context(), cluster, rollout, flags, func(now *v1alpha1.FleetRollout) bool {
			return now.Spec.Paused || now.Status.Phase != v1alpha1.RolloutHalted
		})
		if err == nil && rollout.Spec.Paused && rollout.Status.Phase != v1alpha1.RolloutPaused {
			fmt.Fprintf(streams.ErrOut, "Rollout %q is paused, and also %s.\n", name, terminal.Cell(string(rollout.Status.Phase)))
		} else if err == nil {
			fmt.Fprintf(streams.ErrOut, "Rollout %q is %s. %s\n", name, terminal.Cell(string(rollout.Status.Phase)), terminal.Line(message(rollout)))
		}
		return err
	}
	return cmd
}
